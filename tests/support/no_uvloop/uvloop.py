raise ImportError("`make test-asyncio` puts this file ahead of the real uvloop")
