agent:
  name: Fahrradwerkstatt
  description: Der Kalender einer Fahrradwerkstatt. Die Kundschaft bucht, verschiebt und sagt Termine ab.
capabilities:
  bike-workshop:
    tools:
      free_slots: {display_name: Freie Termine}
      next_free: {display_name: Nächste freie Termine}
      week_load: {display_name: Auslastung der Woche}
      book_appointment: {display_name: Termin buchen}
      move_appointment: {display_name: Termin verschieben}
      cancel_appointment: {display_name: Termin absagen}
      list_appointments: {display_name: Termine auflisten}
      book_walk_in: {display_name: Für Laufkundschaft buchen}
      block_time: {display_name: Zeit sperren}
      show_diary: {display_name: Kalender anzeigen}
    texts:
      Monday: Montag
      Tuesday: Dienstag
      Wednesday: Mittwoch
      Thursday: Donnerstag
      Friday: Freitag
      Saturday: Samstag
      Sunday: Sonntag

      Looking for free times: Freie Termine werden gesucht
      Looking at the week: Die Woche wird geprüft
      Looking up your appointments: Deine Termine werden gesucht
      Date: Datum
      Weekday: Wochentag
      Booking number: Buchungsnummer

      Bookings: Termine
      All bookings: Alle Termine
      Move: Verschieben
      Cancel: Absagen
      Book for a walk-in: Für Laufkundschaft buchen
      Block time: Zeit sperren
      Search: Suche
      Only those that no longer fit: Nur die, die nicht mehr passen
      Customer: Name
      Service: Leistung
      Day: Tag
      Time: Uhrzeit
      Mechanic: Mechaniker/in
      Phone: Telefon
      Note: Notiz
      Number: Nummer
      From: Von
      Until: Bis

      Opens at: Öffnet um
      Closes at: Schließt um
      When the last appointment must be over.: Dann muss der letzte Termin beendet sein.
      Closed on: Ruhetage
      Days with other hours: Tage mit anderen Zeiten
      Such as a short Saturday.: Zum Beispiel ein kurzer Samstag.
      Days: Tage
      Breaks: Pausen
      No appointment runs into a break.: Kein Termin reicht in eine Pause hinein.
      Holidays: Feiertage
      ? Single days, separated by commas. Without a year, as in 24 December, 24.12. or 12-24, a day
        is closed every year.
      : Einzelne Tage, durch Kommas getrennt. Ohne Jahr, wie in 24. Dezember, 24.12. oder 12-24, ist
        der Tag jedes Jahr geschlossen.
      Closed periods: Betriebsferien
      Customers are told the reason.: Die Kundschaft erfährt den Grund.
      First day: Erster Tag
      Last day: Letzter Tag
      Reason: Grund
      Mechanics: Mechaniker/innen
      ? A booking goes to the first one who is free. Renaming one keeps their bookings.
      : Einen Termin bekommt die erste Person, die frei ist. Beim Umbenennen bleiben die Termine.
      Name: Name
      Works on: Arbeitet am
      Services: Leistungen
      ? One name is enough. A new duration applies to new bookings only.
      : Ein Name genügt. Eine neue Dauer gilt nur für neue Termine.
      English name: Englischer Name
      German name: Deutscher Name
      Duration: Dauer
      Price: Preis
      Appointments start every: Termine beginnen alle
      ? Counted from opening time and from the end of each break. Such as 30 min.
      : Gezählt ab der Öffnung und ab dem Ende jeder Pause. Zum Beispiel 30 Min.
      Notice before a booking: Vorlauf für Buchungen
      ? Such as 2 hours or 1 day. Staff need none.
      : Zum Beispiel 2 Stunden oder 1 Tag. Für das Team gilt er nicht.
      Notice before a cancellation: Frist für Absagen
      ? It also applies to moving. Staff need none.
      : Sie gilt auch fürs Verschieben, aber nicht für das Team.
      Upcoming bookings for each customer: Anstehende Termine pro Person
      ? 0 means no limit. Left empty it is 3, or no limit in a diary that was begun with version 0.2.0.
      : 0 heißt unbegrenzt. Bleibt das Feld leer, sind es 3, oder unbegrenzt viele in einem Kalender,
        der mit Version 0.2.0 angelegt wurde.
      Copy emails to staff: E-Mails in Kopie ans Team
      ? Customers get an email when they book, move or cancel.
      : Wer bucht, verschiebt oder absagt, bekommt eine E-Mail.
      Time zone: Zeitzone
      ? Such as Europe/Berlin or London. Left empty it is the site's, or Europe/Berlin in a diary that
        was begun with version 0.2.0.
      : Zum Beispiel Europe/Berlin oder London. Bleibt das Feld leer, gilt die der Website, oder
        Europe/Berlin in einem Kalender, der mit Version 0.2.0 angelegt wurde.
