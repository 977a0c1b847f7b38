//! Checks that the JSON Schemas and the script reference match the source that they are generated
//! from. `BLESS=1` rewrites them. Only tests derive `JsonSchema`, so no binary holds `schemars`.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::fs;
use std::path::Path;

use schemars::generate::SchemaSettings;
use schemars::transform::RecursiveTransform;
use schemars::{JsonSchema, Schema, SchemaGenerator};
use serde_json::{Value, json};

use crate::number::Number;
use crate::pack::ManifestTable;
use crate::spanned::Spanned;
use crate::tables::TopTable;
use crate::tree::{Entries, Node};

/// Gives a type with a handwritten `Deserialize` the schema of a type that is written the same.
macro_rules! written_like {
    ($($type:ty $(where $inner:ident)? => $like:ty;)*) => {$(
        impl$(<$inner: JsonSchema>)? JsonSchema for $type {
            fn inline_schema() -> bool {
                true
            }

            fn schema_name() -> Cow<'static, str> {
                <$like>::schema_name()
            }

            fn json_schema(generator: &mut SchemaGenerator) -> Schema {
                generator.subschema_for::<$like>()
            }
        }
    )*};
}

written_like! {
    Spanned<T> where T => T;
    Entries<T> where T => BTreeMap<String, T>;
    Number => serde_json::Number;
    Node => Value;
}

fn schema_of<T: JsonSchema>() -> String {
    let settings = SchemaSettings::draft07().with_transform(RecursiveTransform(fit_to_toml));
    format!("{:#}\n", settings.into_generator().into_root_schema_for::<T>().as_value())
}

/// Removes `null`, which TOML lacks, and the line breaks of doc comments.
fn fit_to_toml(schema: &mut Schema) {
    for (key, null) in [("type", json!("null")), ("anyOf", json!({ "type": "null" }))] {
        if let Some(Value::Array(choices)) = schema.get_mut(key) {
            choices.retain(|choice| *choice != null);
        }
    }
    if let Some(Value::String(text)) = schema.get_mut("description") {
        *text = text.replace('\n', " ");
    }
    for (key, property) in schema.get("properties").and_then(Value::as_object).into_iter().flatten()
    {
        assert!(property["description"].is_string(), "the key `{key}` has no doc comment");
    }
}

fn assert_current(path: &str, text: &str) {
    let file = Path::new(env!("CARGO_MANIFEST_DIR")).join(path);
    if std::env::var_os("BLESS").is_some() {
        fs::write(&file, text).unwrap();
    }
    let stored = fs::read_to_string(file).unwrap_or_default();
    assert!(stored == text, "{path} is stale: run `BLESS=1 cargo test -p phalanx-mods generated`");
}

#[test]
fn the_schemas_are_current() {
    assert_current("schema/mod.json", &schema_of::<ManifestTable>());
    assert_current("schema/content.json", &schema_of::<TopTable>());
}

#[test]
fn the_script_reference_is_current() {
    assert_current("../docs/script-api.md", &crate::script_reference());
}
