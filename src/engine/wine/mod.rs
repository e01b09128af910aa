//! The real program on the real processor, under Wine.
