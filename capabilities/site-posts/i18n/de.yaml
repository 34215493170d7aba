agent:
  name: Beiträge der Website
  description: Zählt und zeigt die Beiträge dieser Website und schreibt Entwürfe, über ihre REST-API.
capabilities:
  site-posts:
    tools:
      count_posts: {display_name: Beiträge zählen}
      list_posts: {display_name: Beiträge auflisten}
      create_draft: {display_name: Entwurf anlegen}
    texts:
      Recent posts: Neueste Beiträge
      Search: Suche
      Title: Titel
      Published: Veröffentlicht
      Excerpt: Auszug
      New draft: Neuer Entwurf
      Text: Text
    credentials:
      LOGIN:
        description: >-
          Dein Benutzername, ein Doppelpunkt und ein Anwendungspasswort aus deinem Profil. Nur für
          Entwürfe nötig.
