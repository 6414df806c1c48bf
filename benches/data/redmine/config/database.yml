test:
  adapter: sqlite3
  database: db/test.sqlite3
  timeout: 5000
