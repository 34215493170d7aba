"""Users' files, and the data that capabilities keep for a site."""
