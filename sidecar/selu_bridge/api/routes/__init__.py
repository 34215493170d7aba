"""The routes, grouped by subject. A route's docstring is its description in /openapi.json."""
