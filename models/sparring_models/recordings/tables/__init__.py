"""Read CSV and Parquet as studios keep them, in the same memory whatever their size.

`mixed` groups the files into logs. `pieces` takes each through `staging`, `order`, `clock` and `derive`.
"""
