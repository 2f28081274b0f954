//! WGSL to IR, through naga.
