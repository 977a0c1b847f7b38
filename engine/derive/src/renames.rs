//! `#[state(alias = "..")]` and `#[state(dropped = "..")]`, which let older files open.

use proc_macro2::TokenStream;
use quote::{quote, quote_spanned};
use syn::spanned::Spanned;
use syn::{Attribute, Error, Fields, LitStr, Path};

use crate::state::member_name;

/// Generates the code that renames the fields in `stored`, a schema read from a file, to their
/// current names. `owner` holds the attributes of the struct or variant that has the fields.
pub(crate) fn of_fields(
    owner: &[Attribute],
    fields: &Fields,
    engine: &Path,
) -> syn::Result<TokenStream> {
    let dropped =
        values_of(owner, "dropped", "write `dropped = \"name\"` for a field that is gone")?;
    let mut code = quote!(#(stored.drop_field(#dropped);)*);
    let is_newtype = matches!(fields, Fields::Unnamed(_)) && fields.len() == 1;
    for (field, member) in fields.iter().zip(fields.members()) {
        let aliases =
            values_of(&field.attrs, "alias", "state covers every field; none can opt out")?;
        let (name, ty) = (member_name(&member), &field.ty);
        let upgrade = quote_spanned!(ty.span()=> <#ty as #engine::State>::upgrade_names);
        code.extend(match is_newtype {
            true => quote!(#upgrade(stored);),
            false => quote!(stored.upgrade_field(#name, &[#(#aliases),*], #upgrade);),
        });
    }
    Ok(code)
}

/// The text of each `#[state(key = "text")]`. Any other option gives the error `otherwise`.
fn values_of(attributes: &[Attribute], key: &str, otherwise: &str) -> syn::Result<Vec<LitStr>> {
    let mut values = Vec::new();
    for attribute in attributes.iter().filter(|it| it.path().is_ident("state")) {
        attribute.parse_nested_meta(|option| {
            if !option.path.is_ident(key) {
                return Err(Error::new_spanned(attribute, otherwise));
            }
            values.push(option.value()?.parse()?);
            Ok(())
        })?;
    }
    Ok(values)
}
