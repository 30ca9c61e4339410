"""The report as a page: its words, tables and plots."""
