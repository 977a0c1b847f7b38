//! The JSON Schemas and the script reference are what the source says. `BLESS=1` writes them anew.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use serde_json::{Map, Value, json};
use syn::{Attribute, Expr, GenericArgument, Item, ItemStruct, Lit, Meta, PathArguments, Type};

fn in_crate(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(path)
}

fn assert_current(path: &str, text: &str) {
    if std::env::var_os("BLESS").is_some() {
        fs::write(in_crate(path), text).unwrap();
    }
    let stored = fs::read_to_string(in_crate(path)).unwrap_or_default();
    assert!(stored == text, "{path} is stale: run `BLESS=1 cargo test -p phalanx-mods generated`");
}

/// The loader's structs by name. Those that end in `Table` are what it reads TOML into.
fn structs(folder: &Path, found: &mut BTreeMap<String, ItemStruct>) {
    for path in folder.read_dir().unwrap().map(|entry| entry.unwrap().path()) {
        if path.is_dir() {
            structs(&path, found);
            continue;
        }
        for item in syn::parse_file(&fs::read_to_string(path).unwrap()).unwrap().items {
            if let Item::Struct(it) = item {
                found.insert(it.ident.to_string(), it);
            }
        }
    }
}

fn doc(attributes: &[Attribute]) -> String {
    let lines = attributes.iter().filter_map(|it| match &it.meta {
        Meta::NameValue(pair)
            if let Expr::Lit(it) = &pair.value
                && let Lit::Str(line) = &it.lit =>
        {
            Some(line.value())
        }
        _ => None,
    });
    String::from_iter(lines).trim().into()
}

/// A type's name, and the type in its angle brackets.
fn split(ty: &Type) -> (String, Option<&Type>) {
    let Type::Path(path) = ty else { panic!("a table's field has a plain type") };
    let last = path.path.segments.last().unwrap();
    let inner = match &last.arguments {
        PathArguments::AngleBracketed(it) if let GenericArgument::Type(inner) = &it.args[0] => {
            Some(inner)
        }
        _ => None,
    };
    (last.ident.to_string(), inner)
}

struct Writer {
    structs: BTreeMap<String, ItemStruct>,
    definitions: Map<String, Value>,
}

impl Writer {
    fn of_type(&mut self, ty: &Type) -> Value {
        let (name, inner) = split(ty);
        match (&*name, inner) {
            ("Option" | "Spanned", Some(inner)) => self.of_type(inner),
            ("Vec", Some(inner)) => json!({ "type": "array", "items": self.of_type(inner) }),
            ("Entries", Some(inner)) => {
                json!({ "type": "object", "additionalProperties": self.of_type(inner) })
            }
            ("Table", _) => json!({ "type": "object" }),
            ("String", _) => json!({ "type": "string" }),
            ("Number", _) => json!({ "type": "number" }),
            ("bool", _) => json!({ "type": "boolean" }),
            ("Team", _) => json!({ "type": ["string", "number"] }),
            ("HomeValue", _) => json!({ "type": ["string", "boolean"] }),
            ("Pair", _) => {
                json!({ "type": "array", "items": { "type": "number" }, "minItems": 2, "maxItems": 2 })
            }
            _ => {
                let (table, name) = (self.of_struct(&name), name.trim_end_matches("Table"));
                self.definitions.insert(name.into(), table);
                json!({ "allOf": [{ "$ref": format!("#/definitions/{name}") }] })
            }
        }
    }

    fn of_struct(&mut self, name: &str) -> Value {
        let item =
            self.structs.remove(name).unwrap_or_else(|| panic!("no schema is known for {name}"));
        let (mut properties, mut required) = (Map::new(), Vec::new());
        for field in &item.fields {
            let (key, mut schema) =
                (field.ident.as_ref().unwrap().to_string(), self.of_type(&field.ty));
            assert!(!doc(&field.attrs).is_empty(), "{name}.{key} has no doc");
            schema["description"] = doc(&field.attrs).into();
            let has_default = field.attrs.iter().any(|it| it.path().is_ident("serde"));
            required.extend((!has_default && split(&field.ty).0 != "Option").then(|| key.clone()));
            properties.insert(key, schema);
        }
        let description = doc(&item.attrs);
        self.structs.insert(name.into(), item);
        json!({
            "description": description,
            "type": "object",
            "properties": properties,
            "required": required,
            "additionalProperties": false,
        })
    }
}

#[test]
fn the_schemas() {
    let mut writer = Writer { structs: BTreeMap::new(), definitions: Map::new() };
    structs(&in_crate("src"), &mut writer.structs);
    for (file, top) in [("schema/mod.json", "ManifestTable"), ("schema/content.json", "TopTable")] {
        let mut schema = writer.of_struct(top);
        schema["$schema"] = "http://json-schema.org/draft-07/schema#".into();
        schema["definitions"] = std::mem::take(&mut writer.definitions).into();
        assert_current(file, &format!("{schema:#}\n"));
    }
}

#[test]
fn the_script_reference() {
    assert_current("../docs/script-api.md", &phalanx_mods::script_reference());
}
