//! Generates a Rhai definition file, from which an editor offers the API's names and docs.

use super::api::{self, Function, properties};
use super::hooks::{self, describe};
use super::reference::variable_docs;
use super::sorts::Sort;

/// Where Rhai's tools look for definitions. The folder is hidden, so it is no part of the mod.
pub const DEFINITIONS_PATH: &str = ".rhai/definitions/phalanx.d.rhai";

/// Returns the whole script API, in Rhai's format for definition files.
pub fn script_definitions() -> String {
    let mut file = String::from(
        "// The script API of Phalanx. `phalanx mod api --definitions DIR` writes this file.\n\
         module static;\n",
    );
    for (name, doc) in variable_docs() {
        let sort = (name == "me").then_some(Sort::One("faction"));
        file += &format!("\n/// {doc}\nlet {name}: {};\n", type_name(sort));
    }
    api::functions().for_each(|it| file += &overloads(it, &describe(it.within)));
    api::TEST_FUNCTIONS.iter().for_each(|it| file += &overloads(it, "tests"));
    for (owner, properties) in properties::TABLES_BY_TYPE {
        for (name, doc) in *properties {
            let [owner, result] =
                [Some(Sort::One(owner)), Sort::of_property(owner, name)].map(type_name);
            file += &format!("\n/// {doc}\nfn get {name}(_: {owner}) -> {result};\n");
        }
    }
    // A script defines the hooks, so declaring them here would define each twice.
    for (whose, is_behaviour) in [("A faction's", false), ("A behaviour's", true)] {
        file += &format!("\n// {whose} hooks:\n");
        for hook in hooks::of(is_behaviour) {
            file +=
                &format!("//   fn {}({}): {}\n", hook.name, hook.parameters.join(", "), hook.doc);
        }
    }
    file
}

/// Declares a function once for each number of arguments that it takes.
fn overloads(function: &Function, allowed_in: &str) -> String {
    let (name, doc) = (function.name(), function.doc);
    let typed = |it| format!("{it}: {}", type_name(Sort::of_parameter(name, it)));
    let parameters = Vec::from_iter(function.parameters().into_iter().map(typed));
    let result = type_name(Sort::of_result(name, None));
    let declare = |count| {
        let parameters = parameters[..count].join(", ");
        format!("\n/// {doc}\n///\n/// For {allowed_in}.\nfn {name}({parameters}) -> {result};\n")
    };
    (function.least_arguments()..=parameters.len()).map(declare).collect()
}

fn type_name(sort: Option<Sort>) -> String {
    match sort {
        Some(Sort::One(name)) => {
            name.split(' ').map(|word| word[..1].to_uppercase() + &word[1..]).collect()
        }
        Some(Sort::List(_)) => "Array".into(),
        Some(Sort::Name(_)) => "String".into(),
        None => "?".into(),
    }
}
