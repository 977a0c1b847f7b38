//! The derives that `phalanx-engine` re-exports. They are documented there.

mod row;
mod state;

use proc_macro::TokenStream;
use syn::{DeriveInput, Path, parse_macro_input, parse_quote};

/// Implements `State` over every field of a struct or an enum.
///
/// A crate that reaches the engine under another path names it with
/// `#[state(engine = path)]`.
#[proc_macro_derive(State, attributes(state))]
pub fn derive_state(input: TokenStream) -> TokenStream {
    expand(parse_macro_input!(input), state::expand)
}

/// Implements `Row` for a struct of scalars, and defines `<Name>Columns` beside it.
#[proc_macro_derive(Row, attributes(state))]
pub fn derive_row(input: TokenStream) -> TokenStream {
    expand(parse_macro_input!(input), row::expand)
}

fn expand(
    input: DeriveInput,
    derive: fn(&DeriveInput, &Path) -> syn::Result<proc_macro2::TokenStream>,
) -> TokenStream {
    engine_path(&input)
        .and_then(|engine| derive(&input, &engine))
        .unwrap_or_else(syn::Error::into_compile_error)
        .into()
}

fn engine_path(input: &DeriveInput) -> syn::Result<Path> {
    let mut path = parse_quote!(::phalanx_engine);
    for attribute in input.attrs.iter().filter(|a| a.path().is_ident("state")) {
        attribute.parse_nested_meta(|meta| {
            if !meta.path.is_ident("engine") {
                return Err(meta.error("the only option is `engine = path`"));
            }
            path = meta.value()?.parse()?;
            Ok(())
        })?;
    }
    Ok(path)
}
