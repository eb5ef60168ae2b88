"""What the editor has decided, in SQL: published articles, records and feedback."""
