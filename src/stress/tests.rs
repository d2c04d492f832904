//! That the scenes span their ranges, and that each invariant can fail.
