//! State whose type is known only at run time.

use std::any::Any;
use std::mem::discriminant;
use std::sync::Arc;

use super::reader::write_blob;
use super::{Decoded, Reader, Schema, State, Value, migrate};

/// Any state, held as its schema and its encoding.
///
/// It lets a world hold data for code that it does not know, such as a mod's, and still hash,
/// save and print it by field name.
///
/// ```
/// use phalanx_engine::{State, state::Dynamic};
///
/// #[derive(State, Clone)]
/// struct Old { raids: u16 }
/// #[derive(State, Clone, Debug, PartialEq)]
/// struct New { loot: u32, raids: u32 }
///
/// let stored = Dynamic::of(&Old { raids: 3 });
/// assert_eq!(stored.get(), Ok(New { loot: 0, raids: 3 }));
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Dynamic {
    schema: Arc<[u8]>,
    bytes: Arc<[u8]>,
}

impl Dynamic {
    /// Wraps a value. One that is already a `Dynamic` stays as it is.
    pub fn of<T: State>(value: &T) -> Self {
        (value as &dyn Any).downcast_ref().cloned().unwrap_or_else(|| Self {
            schema: T::schema().to_bytes().into(),
            bytes: value.to_bytes().into(),
        })
    }

    /// Wraps a value of a schema that no Rust type has.
    pub fn new(schema: &Schema, value: &Value) -> Decoded<Self> {
        let made = Self { schema: schema.to_bytes().into(), bytes: value.to_bytes(schema)?.into() };
        Self::from_bytes(&made.to_bytes())
    }

    /// The value as a `T`. If it was stored as another type, fields carry over by name, or by an
    /// alias that `T` declares.
    pub fn get<T: State>(&self) -> Decoded<T> {
        if let Some(itself) = (self as &dyn Any).downcast_ref::<T>() {
            return Ok(itself.clone());
        }
        let mut stored = self.value_schema()?;
        T::upgrade_names(&mut stored);
        T::from_bytes(&migrate(&self.bytes, &stored, &T::schema())?)
    }

    /// The length of its encoded value and schema.
    pub fn size(&self) -> usize {
        self.schema.len() + self.bytes.len()
    }

    /// Returns a copy of this record that takes its values from `old` for fields of the same name
    /// and type.
    pub fn with_values_from(&self, old: &Self) -> Decoded<Self> {
        if self.schema == old.schema {
            return Ok(old.clone());
        }
        let (Schema::Record(fields), Value::Record(mut values)) =
            (self.value_schema()?, self.value()?)
        else {
            return Ok(self.clone());
        };
        if let (Schema::Record(were), Value::Record(olds)) = (old.value_schema()?, old.value()?) {
            for ((name, was), (_, old)) in were.iter().zip(olds) {
                let fits = |(other, is): &(String, Schema)| {
                    let is_alike = was == is
                        || discriminant(was) == discriminant(is) && !matches!(is, Schema::Key(_));
                    other == name && is_alike && old.to_bytes(is).is_ok()
                };
                if let Some(place) = fields.iter().position(fits) {
                    values[place].1 = old;
                }
            }
        }
        self.with_value(&Value::Record(values))
    }

    /// The value, whatever its type.
    pub fn value(&self) -> Decoded<Value> {
        Value::from_bytes(&self.bytes, &self.value_schema()?)
    }

    /// The schema of the value that it holds.
    pub fn value_schema(&self) -> Decoded<Schema> {
        Schema::from_bytes(&self.schema)
    }

    /// Wraps another value with the same schema. Missing fields start at zero, as in [`migrate`].
    pub fn with_value(&self, value: &Value) -> Decoded<Self> {
        let bytes = value.to_bytes(&self.value_schema()?)?;
        Ok(Self { schema: self.schema.clone(), bytes: bytes.into() })
    }

    /// Returns a copy with the first number or flag altered, to test desync detection. Returns
    /// `None` if the value holds neither.
    pub fn corrupted(&self) -> Option<Self> {
        let mut value = self.value().ok()?;
        value.corrupt().then(|| self.with_value(&value))?.ok()
    }

    /// Reads the encoded form, and the value in it.
    pub(crate) fn read(input: &mut Reader<'_>) -> Decoded<(Self, Value)> {
        let (schema, bytes) = (input.blob()?, input.blob()?);
        let parsed = Schema::from_bytes(schema)?;
        let value = input.dynamic(bytes, schema.len(), |input| Value::decode(input, &parsed))?;
        Ok((Self { schema: schema.into(), bytes: bytes.into() }, value))
    }
}

impl Default for Dynamic {
    fn default() -> Self {
        Self::of(&())
    }
}

#[diagnostic::do_not_recommend]
impl State for Dynamic {
    fn schema() -> Schema {
        Schema::Dynamic
    }

    fn encode(&self, out: &mut Vec<u8>) {
        write_blob(out, &self.schema);
        write_blob(out, &self.bytes);
    }

    fn decode(input: &mut Reader<'_>) -> Decoded<Self> {
        Ok(Self::read(input)?.0)
    }
}
