//! Reading the canonical encoding from bytes that may be hostile.

use std::fmt;

use crate::Refusal;

/// The result of decoding.
pub type Decoded<T> = Result<T, DecodeError>;

/// Why bytes are not the value that was expected, and in which field.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct DecodeError {
    path: String,
    cause: String,
}

impl DecodeError {
    /// An error with this cause.
    pub fn new(cause: impl Into<String>) -> Self {
        Self { path: String::new(), cause: cause.into() }
    }

    #[cold]
    pub(crate) fn within(mut self, field: &str) -> Self {
        let dot = if self.path.is_empty() { "" } else { "." };
        self.path = format!("{}{dot}{}", field.escape_debug(), self.path);
        self
    }
}

impl fmt::Display for DecodeError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.path.as_str() {
            "" => f.write_str(&self.cause),
            path => write!(f, "{} (in {path})", self.cause),
        }
    }
}

impl std::error::Error for DecodeError {}

/// A cursor over encoded state.
#[derive(Debug)]
pub struct Reader<'a> {
    bytes: &'a [u8],
    depth: u32,
    /// How much memory copies of a schema's names may still take.
    name_budget: usize,
    in_dynamic: bool,
}

impl<'a> Reader<'a> {
    /// How deeply values may nest, so that crafted bytes cannot overflow the stack.
    const MAX_DEPTH: u32 = 64;
    /// The approximate memory that a named entry uses in addition to its name.
    const ENTRY_BYTES: usize = 64;
    /// The name budget for each input byte. It is enough for a one-byte field nested in a few
    /// records.
    const BUDGET_PER_BYTE: usize = 256;
    /// Covers a small world of empty tables, which have many names and few bytes.
    const SPARE_BUDGET: usize = 16 << 20;

    pub(crate) fn whole<T>(
        bytes: &'a [u8],
        read: impl FnOnce(&mut Self) -> Decoded<T>,
    ) -> Decoded<T> {
        let name_budget = Self::name_budget(bytes.len()).saturating_add(Self::SPARE_BUDGET);
        Self { bytes, depth: 0, name_budget, in_dynamic: false }.all(read)
    }

    /// Like [`whole`](Self::whole), for bytes that this process has just encoded.
    pub(crate) fn trusted<T>(
        bytes: &'a [u8],
        read: impl FnOnce(&mut Self) -> Decoded<T>,
    ) -> Decoded<T> {
        Self { bytes, depth: 0, name_budget: usize::MAX, in_dynamic: false }.all(read)
    }

    /// Reads all of `bytes`, the value of a `Dynamic` whose schema is `schema_len` long.
    ///
    /// The outermost `Dynamic` gets its own depth limit and name budget. Otherwise a value that
    /// decodes inside a command could fail when it is nested deeper in the world, and the state
    /// could then be neither loaded nor sent.
    pub(crate) fn dynamic<T>(
        &mut self,
        bytes: &'a [u8],
        schema_len: usize,
        read: impl FnOnce(&mut Self) -> Decoded<T>,
    ) -> Decoded<T> {
        if !self.in_dynamic {
            let name_budget = Self::name_budget(bytes.len() + schema_len);
            return Self { bytes, depth: 0, name_budget, in_dynamic: true }.all(read);
        }
        let rest = std::mem::replace(&mut self.bytes, bytes);
        let value = self.nested(|input| input.all(read));
        self.bytes = rest;
        value
    }

    /// Copies a name from a schema, and charges it to the name budget. Without the budget, a long
    /// name on each item of a long list would use memory quadratic in the input size.
    pub(crate) fn copy_name(&mut self, name: &str) -> Decoded<String> {
        let left = self.name_budget.checked_sub(name.len() + Self::ENTRY_BYTES);
        self.name_budget = left.ok_or_else(|| {
            DecodeError::new("the data would take too much memory for its encoded size")
        })?;
        Ok(name.to_owned())
    }

    fn name_budget(input_len: usize) -> usize {
        input_len.saturating_mul(Self::BUDGET_PER_BYTE)
    }

    fn all<T>(&mut self, read: impl FnOnce(&mut Self) -> Decoded<T>) -> Decoded<T> {
        let value = read(self)?;
        match self.bytes.len() {
            0 => Ok(value),
            extra => Err(DecodeError::new(format!("{extra} bytes follow the end of the data"))),
        }
    }

    /// Reads a named field, so that an error in it says where it is.
    pub fn field<T>(
        &mut self,
        name: &str,
        read: impl FnOnce(&mut Self) -> Decoded<T>,
    ) -> Decoded<T> {
        self.nested(read).map_err(|error| error.within(name))
    }

    /// Reads the tag of one of `count` variants.
    #[inline]
    pub fn tag(&mut self, count: u8) -> Decoded<u8> {
        match self.array()? {
            [tag] if tag < count => Ok(tag),
            [tag] => Err(DecodeError::new(format!("{tag} is not one of {count} variants"))),
        }
    }

    pub(crate) fn nested<T>(&mut self, read: impl FnOnce(&mut Self) -> Decoded<T>) -> Decoded<T> {
        if self.depth == Self::MAX_DEPTH {
            return Err(DecodeError::new("the data nests too deeply"));
        }
        self.depth += 1;
        let value = read(self);
        self.depth -= 1;
        value
    }

    #[inline]
    pub(crate) fn array<const N: usize>(&mut self) -> Decoded<[u8; N]> {
        let (head, rest) = self.bytes.split_first_chunk().ok_or_else(ended)?;
        self.bytes = rest;
        Ok(*head)
    }

    /// What has not been read.
    pub(crate) fn rest(&self) -> &'a [u8] {
        self.bytes
    }

    pub(crate) fn take(&mut self, count: usize) -> Decoded<&'a [u8]> {
        self.bytes.split_off(..count).ok_or_else(ended)
    }

    pub(crate) fn varint(&mut self) -> Decoded<u64> {
        let mut value = 0;
        for shift in (0..63).step_by(7) {
            let [byte] = self.array()?;
            value |= u64::from(byte & 0x7f) << shift;
            match byte {
                0 if shift > 0 => break,
                ..0x80 => return Ok(value),
                _ => {}
            }
        }
        Err(DecodeError::new("a length is malformed"))
    }

    /// Reads a count of items. Each item takes at least a byte, so the count cannot exceed the
    /// remaining input.
    pub(crate) fn len(&mut self) -> Decoded<usize> {
        let len = self.varint()?;
        usize::try_from(len).ok().filter(|&len| len <= self.bytes.len()).ok_or_else(ended)
    }

    pub(crate) fn blob(&mut self) -> Decoded<&'a [u8]> {
        let len = self.len()?;
        self.take(len)
    }

    pub(crate) fn list<T>(
        &mut self,
        mut read: impl FnMut(&mut Self) -> Decoded<T>,
    ) -> Decoded<Vec<T>> {
        let len = self.len()?;
        self.nested(|input| (0..len).map(|_| read(input)).collect())
    }
}

#[cold]
fn ended() -> DecodeError {
    DecodeError::new("the data ends early")
}

/// Appends a number below 2^63, seven bits to a byte.
#[inline]
pub(crate) fn write_len(out: &mut Vec<u8>, mut value: u64) {
    while value >= 0x80 {
        out.push(value as u8 | 0x80);
        value >>= 7;
    }
    out.push(value as u8);
}

#[inline]
pub(crate) fn write_blob(out: &mut Vec<u8>, bytes: &[u8]) {
    write_len(out, bytes.len() as u64);
    out.extend_from_slice(bytes);
}

impl From<DecodeError> for Refusal {
    fn from(error: DecodeError) -> Self {
        Self::invalid(error.to_string())
    }
}
