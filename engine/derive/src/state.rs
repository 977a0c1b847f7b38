//! `#[derive(State)]`.

use proc_macro2::{Span, TokenStream};
use quote::{format_ident, quote, quote_spanned};
use syn::ext::IdentExt;
use syn::spanned::Spanned;
use syn::{Data, DataEnum, DeriveInput, Error, Fields, Ident, Member, Path};

use crate::renames;

pub(crate) fn expand(input: &DeriveInput, engine: &Path) -> syn::Result<TokenStream> {
    let methods = match &input.data {
        Data::Struct(data) => record(&data.fields, engine)?,
        Data::Enum(data) => choice(data, engine)?,
        Data::Union(_) => return Err(Error::new_spanned(input, "a union cannot be state")),
    };
    let upgrade = match &input.data {
        Data::Enum(data) => data.variants.iter().map(|variant| {
            let (name, code) = (variant.ident.unraw().to_string(), renames::of_fields(&variant.attrs, &variant.fields, engine)?);
            Ok(quote!(if let ::std::option::Option::Some(stored) = stored.payload_mut(#name) { #code }))
        }).collect::<syn::Result<_>>()?,
        Data::Struct(data) => renames::of_fields(&input.attrs, &data.fields, engine)?,
        Data::Union(_) => TokenStream::new(),
    };
    let name = &input.ident;
    let (generics, arguments, bounds) = input.generics.split_for_impl();
    Ok(quote! {
        #[diagnostic::do_not_recommend]
        impl #generics #engine::State for #name #arguments #bounds {
            #methods
            #[allow(unused_variables)]
            fn upgrade_names(stored: &mut #engine::state::Schema) { #upgrade }
        }
    })
}

fn record(fields: &Fields, engine: &Path) -> syn::Result<TokenStream> {
    let Parts { schema, pattern, encode, decode, copy, digest } = Parts::of(fields, engine);
    // The marker byte keeps every value at least one byte long, which bounds list lengths.
    let (mark, check_mark) = if fields.is_empty() {
        (quote!(out.push(0);), quote!(input.tag(1)?;))
    } else {
        (quote!(), quote!())
    };
    let copy = (!fields.is_empty()).then(|| {
        quote! {
            #[inline]
            fn copy_from(&mut self, source: &Self) { #copy }
        }
    });
    let digest = digest.map(|calls| {
        quote! {
            fn digest(&self, tree: &mut #engine::state::TreeBuilder) -> u64 {
                let Self #pattern = self;
                tree.branch(|tree| { #calls })
            }
        }
    });
    Ok(quote! {
        fn schema() -> #engine::state::Schema { #schema }
        fn encode(&self, out: &mut ::std::vec::Vec<u8>) {
            let Self #pattern = self;
            #mark #encode
        }
        fn decode(input: &mut #engine::state::Reader<'_>) -> #engine::state::Decoded<Self> {
            #check_mark
            ::std::result::Result::Ok(Self #decode)
        }
        #copy
        #digest
    })
}

fn choice(data: &DataEnum, engine: &Path) -> syn::Result<TokenStream> {
    let count =
        u8::try_from(data.variants.len()).ok().filter(|&count| count > 0).ok_or_else(|| {
            Error::new(Span::call_site(), "a `State` enum must have 1 to 255 variants")
        })?;
    let (mut schemas, mut encodes, mut decodes) = (Vec::new(), Vec::new(), Vec::new());
    for (tag, variant) in (0..count).zip(&data.variants) {
        let Parts { schema, pattern, encode, decode, .. } = Parts::of(&variant.fields, engine);
        let (ident, name) = (&variant.ident, variant.ident.unraw().to_string());
        let payload = if variant.fields.is_empty() {
            quote!(::std::option::Option::None)
        } else {
            quote!(::std::option::Option::Some(#schema))
        };
        schemas.push(quote!((#name.into(), #payload)));
        encodes.push(quote!(Self::#ident #pattern => { out.push(#tag); #encode }));
        decodes.push(quote!(#tag => Self::#ident #decode,));
    }
    Ok(quote! {
        fn schema() -> #engine::state::Schema {
            #engine::state::Schema::Enum(::std::vec![#(#schemas),*])
        }
        fn encode(&self, out: &mut ::std::vec::Vec<u8>) {
            match self { #(#encodes)* }
        }
        fn decode(input: &mut #engine::state::Reader<'_>) -> #engine::state::Decoded<Self> {
            ::std::result::Result::Ok(match input.tag(#count)? {
                #(#decodes)*
                _ => ::std::unreachable!("the reader checks the tag"),
            })
        }
    })
}

/// The pieces of code for one set of fields: a struct's or a variant's.
struct Parts {
    schema: TokenStream,
    pattern: TokenStream,
    encode: TokenStream,
    decode: TokenStream,
    /// For a struct only.
    copy: TokenStream,
    /// `None` where the value is a leaf of the checksum tree.
    digest: Option<TokenStream>,
}

impl Parts {
    fn of(fields: &Fields, engine: &Path) -> Self {
        let members: Vec<Member> = fields.members().collect();
        let names: Vec<String> = members.iter().map(member_name).collect();
        let locals: Vec<Ident> = (0..fields.len()).map(|n| format_ident!("field_{n}")).collect();
        let states: Vec<TokenStream> = fields
            .iter()
            .map(|field| &field.ty)
            .map(|ty| quote_spanned!(ty.span()=> <#ty as #engine::State>))
            .collect();
        let newtype = matches!(fields, Fields::Unnamed(_)) && fields.len() == 1;
        Self {
            schema: if newtype {
                quote!(#(#states::schema())*)
            } else {
                quote!(#engine::state::Schema::Record(
                    ::std::vec![#((#names.into(), #states::schema())),*]
                ))
            },
            pattern: quote!({ #(#members: #locals),* }),
            encode: quote!(#(#states::encode(#locals, out);)*),
            decode: quote!({ #(#members: input.field(#names, #states::decode)?),* }),
            copy: quote!(#(#states::copy_from(&mut self.#members, &source.#members);)*),
            digest: (!newtype && !fields.is_empty())
                .then(|| quote!(#(tree.field(#names, |tree| #states::digest(#locals, tree));)*)),
        }
    }
}

pub(crate) fn member_name(member: &Member) -> String {
    match member {
        Member::Named(ident) => ident.unraw().to_string(),
        Member::Unnamed(index) => index.index.to_string(),
    }
}
