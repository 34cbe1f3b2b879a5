"""The PostgreSQL store. Only this package imports psycopg."""
