//! Turns the bytes of a file, as people save them, into text.
