//! Reads text files that people write, such as mods and configs, and reports a mistake in one with
//! its line, its column and advice. This crate knows no game.
//!
//! ```
//! use phalanx_text::Source;
//!
//! #[derive(Debug, serde::Deserialize)]
//! #[serde(deny_unknown_fields)]
//! struct Config {
//!     port: u16,
//! }
//!
//! let source = Source::new(b"# My server\nprot = 7425\n", "server.toml")?;
//! let error = source.parse::<Config>().unwrap_err();
//! assert_eq!(error.headline(), r#"server.toml:2:1: unknown key "prot""#);
//! assert_eq!(error.advice(), r#"Did you mean "port"?"#);
//! # Ok::<(), phalanx_text::LoadError>(())
//! ```

mod characters;
mod encoding;
mod error;
mod source;
mod spelling;
mod toml_errors;

pub use characters::{clean_text, escape, is_control, quote, shorten};
pub use encoding::{decode, decode_strict};
pub use error::LoadError;
pub use source::{MAX_FILE_BYTES, Source, Span};
pub use spelling::{advise, choices, nearest};
