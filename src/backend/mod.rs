//! What executes commands, behind one interface.
