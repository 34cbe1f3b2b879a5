# The Python crash tests run Node workers beside their own on PostgreSQL.
test-python crash-python: js
