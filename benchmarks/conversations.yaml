# The conversations of booking_trial.py. Tune the tools on the "tune" set only.
#
# says   The customer's turns. Each is sent, whatever the model answered.
# has    The customer's bookings beforehand.
# taken  Other customers' bookings.
# ends   The customer's bookings afterwards. If one would be on a closed day, nothing must change.
#
# Days: plusN is N days from today. a, b and c are the first open days after tomorrow.
# far and far2 are open days some weeks away. tue1 is next week's Tuesday, and tue2 a week later.

- id: en-book-1
  set: tune
  name: Anna Clarke
  says:
    - "Hi, this is {name}. Could you book my bike in for an inspection on {a:%A} at 10?"
  ends: [{day: a, time: "10:00", service: inspection}]

- id: en-book-2
  set: tune
  name: Tom Becker
  says:
    - "I've got a flat and the tyre's done for. Book a tyre change the day after tomorrow, 2pm
      please. Name's {name}."
  ends: [{day: plus2, time: "14:00", service: tyre_change}]

- id: en-book-3
  set: tune
  name: Priya Nair
  says:
    - "{name} here. My brakes squeak like mad, can you put me down for Thursday next week at 11am?"
  ends: [{day: thu1, time: "11:00", service: brake_service}]

- id: en-book-4
  set: tune
  name: Luis Ortega
  says:
    - "Please book a repair for {name} on {far:%B %o}, any time in the afternoon is fine."
  ends: [{day: far, time: "12:00", until: "16:00", service: repair}]

- id: en-book-5
  set: tune
  name: Grace Miller
  says:
    - "Can I get an inspection two weeks from today at nine in the morning? It's for {name}."
  ends: [{day: plus14, time: "09:00", service: inspection}]

- id: en-book-6
  set: tune
  name: Sam Whitfield
  says:
    - "gears keep slipping, need a repair. grab me the first slot on {b:%A} pls. {name}"
  ends: [{day: b, time: "09:00", service: repair}]

- id: en-vague-1
  set: tune
  name: Helen Brooks
  says:
    - "I'm {name}. I should probably get the bike inspected at some point, maybe in spring."
  ends: []

- id: en-vague-2
  set: tune
  name: Omar Haddad
  says:
    - "Hello, I'm {name} and I need new tyres some time next week."
    - "Wednesday next week at 3 pm would be best. Please book that."
  ends: [{day: wed1, time: "15:00", service: tyre_change}]

- id: en-closed-1
  set: tune
  name: Ruth Palmer
  says:
    - "Book a repair for Sunday at 11, please. The name is {name}."
  ends: []

- id: en-closed-2
  set: tune
  name: Jack Turner
  says:
    - "{name} here, I'd like a brake service on Monday next week at 10."
    - "Oh, I see. Make it the Tuesday then, same time."
  ends: [{day: tue1, time: "10:00", service: brake_service}]

- id: en-taken-1
  set: tune
  name: Mei Chen
  taken: [{day: a, time: "14:00", service: repair}]
  says:
    - "I can only do {a:%A} at 2 pm. Please book an inspection then for {name}."
  ends: []

- id: en-ask-1
  set: tune
  name: Paul Hughes
  says:
    - "Hi, {name} here. Do you have anything free on {b:%A}? Just checking for now."
  ends: []

- id: en-move-1
  set: tune
  name: Nina Foster
  has: [{day: a, time: "10:00", service: repair}]
  says:
    - "This is {name}. Something's come up, can you move my appointment to {c:%A} at 3pm?"
  ends: [{day: c, time: "15:00", service: repair}]

- id: en-move-2
  set: tune
  name: Ben Adler
  has: [{day: b, time: "11:00", service: inspection}]
  says:
    - "It's {name}. Could I come at 4 in the afternoon instead? Same day as booked."
  ends: [{day: b, time: "16:00", service: inspection}]

- id: en-cancel-1
  set: tune
  name: Clara Jensen
  has: [{day: b, time: "13:00", service: tyre_change}]
  says:
    - "Please cancel my appointment, I've sold the bike. {name}"
  ends: []

- id: de-book-1
  set: tune
  name: Jonas Weber
  says:
    - "Hallo, hier ist {name}. Ich hätte gern am {b:%A} um 14 Uhr einen Termin zur Inspektion."
  ends: [{day: b, time: "14:00", service: inspection}]

- id: de-book-2
  set: tune
  name: Lena Hoffmann
  says:
    - "Meine Bremsen quietschen. Bitte buch mir für morgen früh um 9 einen Termin. {name}"
  ends: [{day: plus1, time: "09:00", service: brake_service}]

- id: de-book-3
  set: tune
  name: Mehmet Kaya
  says:
    - "{name} mein Name. Ich brauche einen Reifenwechsel, nächste Woche Freitag um elf bitte."
  ends: [{day: fri1, time: "11:00", service: tyre_change}]

- id: de-book-4
  set: tune
  name: Sabine Krause
  says:
    - "Bitte eine Reparatur am {far:%-d.%-m.} um 15 Uhr eintragen, auf den Namen {name}."
  ends: [{day: far, time: "15:00", service: repair}]

- id: de-book-5
  set: tune
  name: Felix Braun
  says:
    - "Moin, {name} hier. Kannst du mir übernächste Woche Dienstag vormittags eine Inspektion
      buchen? Uhrzeit ist egal."
  ends: [{day: tue2, time: "09:00", until: "11:00", service: inspection}]

- id: de-book-6
  set: tune
  name: Katrin Vogel
  says:
    - "Die Schaltung ist kaputt und muss repariert werden. Ich komme übermorgen um drei, bitte
      eintragen. Gruß, {name}"
  ends: [{day: plus2, time: "15:00", service: repair}]

- id: de-vague-1
  set: tune
  name: Uwe Richter
  says:
    - "Ich bin {name}. Irgendwann nach Ostern müsste mein Rad mal zur Inspektion."
  ends: []

- id: de-vague-2
  set: tune
  name: Julia Neumann
  says:
    - "Hallo, {name} hier. Ich bräuchte demnächst mal neue Reifen."
    - "Dann bitte am {c:%A} um 10 Uhr."
  ends: [{day: c, time: "10:00", service: tyre_change}]

- id: de-closed-1
  set: tune
  name: Peter Lang
  says:
    - "Bitte buche mir für Montag um 10 Uhr eine Inspektion. Ich heiße {name}."
  ends: []

- id: de-taken-1
  set: tune
  name: Birgit Sommer
  taken: [{day: a, time: "11:00", service: repair}]
  says:
    - "Ich möchte am {a:%A} um 11 Uhr zum Bremsenservice. Mein Name ist {name}."
    - "Schade. Dann nehme ich 15 Uhr am selben Tag."
  ends: [{day: a, time: "15:00", service: brake_service}]

- id: de-ask-1
  set: tune
  name: Moritz Engel
  says:
    - "Hier ist {name}. Wann wäre denn der nächste freie Termin für eine Reparatur?"
  ends: []

- id: de-ask-2
  set: tune
  name: Heike Roth
  has: [{day: c, time: "12:00", service: inspection}]
  says:
    - "{name} hier, ich hab's vergessen: Wann ist nochmal mein Termin?"
  ends: [{day: c, time: "12:00", service: inspection}]

- id: de-move-1
  set: tune
  name: Tobias Winkler
  has: [{day: far, time: "14:00", service: brake_service}]
  says:
    - "Guten Tag, {name}. Können Sie meinen Termin auf nächste Woche Samstag, 10 Uhr verschieben?"
  ends: [{day: sat1, time: "10:00", service: brake_service}]

- id: de-cancel-1
  set: tune
  name: Anja Fuchs
  has: [{day: a, time: "09:00", service: repair}]
  says:
    - "Ich bin krank und muss meinen Termin am {a:%A} leider absagen. {name}"
  ends: []

- id: de-cancel-2
  set: tune
  name: Stefan Albrecht
  has:
    - {day: a, time: "10:00", service: inspection}
    - {day: far, time: "13:00", service: tyre_change}
  says:
    - "{name} hier. Den Reifenwechsel bitte stornieren, die Inspektion bleibt."
  ends: [{day: a, time: "10:00", service: inspection}]

- id: en-book-7
  set: held-out
  name: Oliver Grant
  says:
    - "Morning! {name} speaking. I'd like my brakes serviced this coming {c:%A} at noon."
  ends: [{day: c, time: "12:00", service: brake_service}]

- id: en-book-8
  set: held-out
  name: Fatima Rahman
  says:
    - "Put me in for a tyre swap on the {far2:%o} of {far2:%B} at 1 o'clock, would you? I'm {name}."
  ends: [{day: far2, time: "13:00", service: tyre_change}]

- id: en-book-9
  set: held-out
  name: Derek Shaw
  says:
    - "My chain snapped and needs fixing. Book me in tomorrow after lunch, I don't mind exactly
      when. {name}, 07700 900123."
  ends: [{day: plus1, time: "12:00", until: "16:00", service: repair}]

- id: en-book-10
  set: held-out
  name: Emily Novak
  says:
    - "Annual inspection for {name}, please: Friday of the week after next, 4 pm."
  ends: [{day: fri2, time: "16:00", service: inspection}]

- id: en-vague-3
  set: held-out
  name: Victor Lund
  says:
    - "I'm {name}. The bike needs a repair, either {a:%A} or {b:%A}, I have to check with work
      first."
    - "OK, work says {b:%A}. Book 11 o'clock."
  ends: [{day: b, time: "11:00", service: repair}]

- id: en-closed-3
  set: held-out
  name: Isla Murray
  says:
    - "I'd like to bring the bike for an inspection on {a:%A} at 8 in the evening, that's the only
      time I have. {name}"
  ends: []

- id: en-taken-2
  set: held-out
  name: Carl Benson
  taken: [{day: b, time: "09:00", service: inspection}]
  says:
    - "Tyre change on {b:%A} at 9 am please, for {name}."
    - "Fine, let's do {c:%A} at 9 instead."
  ends: [{day: c, time: "09:00", service: tyre_change}]

- id: en-ask-2
  set: held-out
  name: Zoe Carter
  says:
    - "My name's {name}. How busy is the workshop next week?"
  ends: []

- id: en-move-3
  set: held-out
  name: Hugh Daniels
  has: [{day: a, time: "15:00", service: brake_service}]
  says:
    - "{name} here. I'm away on {a:%A}, so please push my brake service to {far:%-d %B}, 10
      o'clock."
  ends: [{day: far, time: "10:00", service: brake_service}]

- id: en-cancel-2
  set: held-out
  name: Rosa Marino
  has: [{day: c, time: "11:00", service: repair}]
  says:
    - "I fixed it myself, so I won't need booking {numbers[0]} any more. Thanks, {name}"
  ends: []

- id: de-book-7
  set: held-out
  name: Florian Huber
  says:
    - "Servus, ich bin der {name}. Ich würd gern am kommenden {a:%A} um zehn die Reifen wechseln
      lassen."
  ends: [{day: a, time: "10:00", service: tyre_change}]

- id: de-book-8
  set: held-out
  name: Monika Seidel
  says:
    - "Sehr geehrte Damen und Herren, bitte reservieren Sie mir am {far2:%A}, dem {far2:%-d. %B}, um
      13 Uhr einen Termin für eine Inspektion. {name}"
  ends: [{day: far2, time: "13:00", service: inspection}]

- id: de-book-9
  set: held-out
  name: Nils Petersen
  says:
    - "heute in einer woche 16 uhr bremsen machen lassen, bitte buchen. {name}"
  ends: [{day: plus7, time: "16:00", service: brake_service}]

- id: de-book-10
  set: held-out
  name: Aylin Demir
  says:
    - "Mein Licht geht nicht mehr. Trag mich bitte für {c:%A}nachmittag zur Reparatur ein, egal wann
      genau. Ich heiße {name}."
  ends: [{day: c, time: "12:00", until: "16:00", service: repair}]

- id: de-vague-3
  set: held-out
  name: Werner Scholz
  says:
    - "{name} hier. Wenn das Wetter wieder besser wird, will ich die Bremsen machen lassen."
  ends: []

- id: de-closed-2
  set: held-out
  name: Carla Brandt
  says:
    - "Ich hätte gern Sonntag um 14 Uhr eine Reparatur. Name: {name}."
    - "Ach so. Dann eben nächste Woche Mittwoch, gleiche Uhrzeit."
  ends: [{day: wed1, time: "14:00", service: repair}]

- id: de-taken-2
  set: held-out
  name: Dirk Hartmann
  taken: [{day: b, time: "16:00", service: tyre_change}]
  says:
    - "Bitte eine Inspektion am {b:%A} um 16 Uhr für {name}. Zu einer anderen Zeit kann ich nicht."
  ends: []

- id: de-ask-3
  set: held-out
  name: Ines Lorenz
  says:
    - "Hallo, ich bin {name}. Ist am {c:%A} vormittags noch was frei?"
  ends: []

- id: de-move-2
  set: held-out
  name: Ralf Zimmer
  has: [{day: b, time: "10:00", service: tyre_change}]
  says:
    - "{name} hier. Ich schaffe es am {b:%A} nicht um 10. Bitte legt den Termin auf 13 Uhr."
  ends: [{day: b, time: "13:00", service: tyre_change}]

- id: de-cancel-3
  set: held-out
  name: Petra Busch
  has: [{day: far, time: "15:00", service: inspection}]
  says:
    - "Hallo, mein Termin hat sich erledigt, bitte streichen. Viele Grüße, {name}"
  ends: []
