//! A streaming client is shown the truth, and no more of it than its player may see.

mod fog;
mod forged;
mod picture;
