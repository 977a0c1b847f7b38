//! The error that a rejected command, setup or state gives.

use std::fmt;

use serde::{Deserialize, Serialize};

/// Why a command, a setup or a loaded state was rejected. It has a message for a person, and a
/// [kind](RefusalKind) for code to match on.
///
/// ```
/// use phalanx_engine::{Refusal, RefusalKind};
///
/// let refusal = Refusal::cannot_afford("it costs 30 gold, and you have 12").context("the barn");
/// assert_eq!(refusal.kind(), RefusalKind::CannotAfford);
/// assert_eq!(refusal.to_string(), "the barn: it costs 30 gold, and you have 12");
/// ```
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Refusal {
    kind: RefusalKind,
    message: String,
}

/// The category of a [`Refusal`]. A message may be reworded in any release, so match on this.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum RefusalKind {
    /// No category was given, as with [`Refusal::new`].
    Other,
    /// The issuer has no right to do it, such as an order to another player's units.
    NotPermitted,
    /// It names something that does not exist, or no longer does.
    NotFound,
    /// The issuer lacks the resources to pay for it.
    CannotAfford,
    /// It would exceed a limit on a count or a size.
    OverLimit,
    /// The present state does not allow it, as with a cooldown, a blocked site or a missing
    /// prerequisite.
    Unavailable,
    /// It is malformed, out of range or against the rules, so trying again cannot help.
    Invalid,
}

impl Refusal {
    /// A refusal of the kind [`Other`](RefusalKind::Other).
    pub fn new(message: impl Into<String>) -> Self {
        Self::of_kind(RefusalKind::Other, message)
    }

    /// A refusal of the kind [`NotPermitted`](RefusalKind::NotPermitted).
    pub fn not_permitted(message: impl Into<String>) -> Self {
        Self::of_kind(RefusalKind::NotPermitted, message)
    }

    /// A refusal of the kind [`NotFound`](RefusalKind::NotFound).
    pub fn not_found(message: impl Into<String>) -> Self {
        Self::of_kind(RefusalKind::NotFound, message)
    }

    /// A refusal of the kind [`CannotAfford`](RefusalKind::CannotAfford).
    pub fn cannot_afford(message: impl Into<String>) -> Self {
        Self::of_kind(RefusalKind::CannotAfford, message)
    }

    /// A refusal of the kind [`OverLimit`](RefusalKind::OverLimit).
    pub fn over_limit(message: impl Into<String>) -> Self {
        Self::of_kind(RefusalKind::OverLimit, message)
    }

    /// A refusal of the kind [`Unavailable`](RefusalKind::Unavailable).
    pub fn unavailable(message: impl Into<String>) -> Self {
        Self::of_kind(RefusalKind::Unavailable, message)
    }

    /// A refusal of the kind [`Invalid`](RefusalKind::Invalid).
    pub fn invalid(message: impl Into<String>) -> Self {
        Self::of_kind(RefusalKind::Invalid, message)
    }

    /// A refusal of any kind.
    pub fn of_kind(kind: RefusalKind, message: impl Into<String>) -> Self {
        Self { kind, message: message.into() }
    }

    /// The refusal's category.
    pub fn kind(&self) -> RefusalKind {
        self.kind
    }

    /// Puts `subject` and a colon before the message, and keeps the kind.
    #[must_use]
    pub fn context(self, subject: impl fmt::Display) -> Self {
        Self { message: format!("{subject}: {}", self.message), ..self }
    }
}

impl fmt::Display for Refusal {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.message)
    }
}

impl std::error::Error for Refusal {}
