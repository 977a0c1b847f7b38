//! `#[derive(Row)]`.

use proc_macro2::TokenStream;
use quote::{format_ident, quote};
use syn::{Data, DeriveInput, Error, Fields, Member, Path};

use crate::renames;
use crate::state::member_name;

pub(crate) fn expand(input: &DeriveInput, engine: &Path) -> syn::Result<TokenStream> {
    let fields = match &input.data {
        Data::Struct(data) if matches!(&data.fields, Fields::Named(f) if !f.named.is_empty()) => {
            &data.fields
        }
        _ => return Err(Error::new_spanned(input, "a row is a struct with named fields")),
    };
    let (row, visibility) = (&input.ident, &input.vis);
    let columns = format_ident!("{row}Columns");
    let summary = format!("The fields of [`{row}`], each as a column.");
    let members: Vec<Member> = fields.members().collect();
    let names: Vec<String> = members.iter().map(member_name).collect();
    let types: Vec<_> = fields.iter().map(|field| &field.ty).collect();
    let declarations = fields.iter().map(|field| {
        let docs = field.attrs.iter().filter(|a| a.path().is_ident("doc"));
        let (visibility, name, ty) = (&field.vis, &field.ident, &field.ty);
        quote!(#(#docs)* #visibility #name: #engine::table::Column<#ty>)
    });
    let keyed = fields.iter().zip(&names).find(|(_, name)| *name == "key").map(|(field, _)| {
        let key = &field.ty;
        quote! {
            impl #engine::table::KeyedRow for #row {
                type Kind = <#key as #engine::table::IsKey>::Kind;
                fn key(&self) -> #key { self.key }
                fn keys(columns: &#columns) -> &[#key] { &columns.key }
            }
        }
    });
    let (first, upgrade) = (&members[0], renames::of_fields(&input.attrs, fields, engine)?);
    Ok(quote! {
        #[doc = #summary]
        #[derive(Clone, Debug, Default)]
        #visibility struct #columns { #(#declarations),* }

        impl #engine::table::Row for #row {
            type Columns = #columns;
            fn schema() -> ::std::vec::Vec<(::std::string::String, #engine::state::Schema)> {
                ::std::vec![#((#names.into(), <#types as #engine::State>::schema())),*]
            }
            fn upgrade_names(stored: &mut #engine::state::Schema) { #upgrade }
            fn len(columns: &#columns) -> usize { columns.#first.len() }
            fn get(columns: &#columns, row: usize) -> Self {
                Self { #(#members: columns.#members[row]),* }
            }
            fn insert(columns: &mut #columns, places: &[u32], rows: &[Self]) {
                #(columns.#members.insert(places, rows.iter().map(|row| row.#members));)*
            }
            fn copy(columns: &mut #columns, source: &#columns) {
                #(columns.#members.copy_from(&source.#members);)*
            }
            fn each<'a>(columns: &'a #columns, mut visit: impl FnMut(&'static str, &'a dyn #engine::table::AnyColumn)) {
                #(visit(#names, &columns.#members);)*
            }
            fn each_mut<'a>(columns: &'a mut #columns, mut visit: impl FnMut(&'a mut dyn #engine::table::AnyColumn)) {
                #(visit(&mut columns.#members);)*
            }
        }
        #keyed
    })
}
