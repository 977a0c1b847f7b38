//! Which of a processor's vector instructions a game may use.

use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Serialize};

/// The widest SIMD instruction set that a game's kernels may use. A processor that lacks it uses
/// the widest one that it has. Every choice must give the same results, and this setting exists to
/// test that.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Kernels {
    /// No SIMD: scalar code with overflow checks.
    Plain,
    /// The instructions that every processor of the architecture has: SSE2 or NEON.
    Baseline,
    /// AVX2.
    Avx2,
    /// Any, AVX-512 included.
    #[default]
    Widest,
}

impl Kernels {
    /// From the narrowest to the widest.
    pub fn all() -> impl Iterator<Item = Self> {
        [Self::Plain, Self::Baseline, Self::Avx2, Self::Widest].into_iter()
    }

    /// The set that this choice gives on this processor, which may be a narrower one.
    pub(crate) fn on_this_processor(self) -> Self {
        #[cfg(any(target_arch = "x86", target_arch = "x86_64"))]
        if is_x86_feature_detected!("avx512f") {
            return self;
        } else if is_x86_feature_detected!("avx2") {
            return self.min(Self::Avx2);
        }
        self.min(Self::Baseline)
    }
}

impl fmt::Display for Kernels {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(["plain", "baseline", "avx2", "widest"][*self as usize])
    }
}

impl FromStr for Kernels {
    type Err = String;

    fn from_str(name: &str) -> Result<Self, String> {
        let named = Self::all().find(|it| it.to_string().eq_ignore_ascii_case(name));
        named.ok_or_else(|| {
            format!(
                "choose one of {}",
                Vec::from_iter(Self::all().map(|it| it.to_string())).join(", ")
            )
        })
    }
}
