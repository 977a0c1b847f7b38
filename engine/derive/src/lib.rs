//! The derives that `phalanx-engine` re-exports. They are documented there.

mod renames;
mod row;
mod state;

use proc_macro::TokenStream;
use syn::{DeriveInput, Path, parse_macro_input, parse_quote};

/// Implements `State` over every field of a struct or an enum.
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
    let engine = parse_quote!(::phalanx_engine);
    derive(&input, &engine).unwrap_or_else(syn::Error::into_compile_error).into()
}
