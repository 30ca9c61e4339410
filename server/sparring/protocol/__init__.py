"""The wire contract: messages, codecs and engine conventions. No I/O."""
