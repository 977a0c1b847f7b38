//! A Rhai engine that has nothing but the language and the [API](super::api).
//!
//! Rhai's standard packages are left out. They are not charged by size, and the number of times
//! that their sorts call back into a script depends on the platform's library, which would make
//! peers' operation counts diverge.

use std::any::TypeId;
use std::collections::BTreeMap;
use std::ops::{Range, RangeInclusive};
use std::sync::{Arc, LazyLock};

use rhai::{
    Array, Dynamic, Engine, EvalAltResult, FuncRegistration, Module, NativeCallContext, Position,
    RhaiFunc, Token,
};

use super::access::{Focus, Sites};
use super::api::{self, Function, properties};
use super::args::{Args, Outcome, give};
use super::call::{CALL, Call};
use super::dialect::Dialect;
use super::limits::{
    MAX_CALL_DEPTH, MAX_EXPRESSION_DEPTH, MAX_FUNCTIONS, MAX_ITEMS, MAX_TEXT_BYTES, MAX_VARIABLES,
};
use super::meter::{self, charge};
use super::store::{ME, Store};
use super::thing::{Thing, describe_type};
use super::weight::charge_for;

/// What calling a native function costs.
const NATIVE_OPERATIONS: u64 = 6;
/// The same for one that works on a list in place, which looks nothing up in the world.
const IN_PLACE_OPERATIONS: u64 = 2;

static API: LazyLock<Arc<Module>> = LazyLock::new(|| {
    let mut module = Module::new();
    api::functions().chain(api::OPERATORS).for_each(|function| add_function(&mut module, function));
    properties::names().for_each(|name| add_getter(&mut module, name));
    add(&mut module, "index$get$", 2, Passing::Copied, |call, values| {
        charge(NATIVE_OPERATIONS)?;
        api::index(call, values[0], values[1]).and_then(|it| produced(call, it))
    });
    module.set_custom_type::<Thing>("a thing of the game's");
    module
        .set_iterable::<Array>()
        .set_iterator::<Range<i64>>()
        .set_iterator::<RangeInclusive<i64>>();
    module.set_iter_result(TypeId::of::<Thing>(), |value| match value.clone().try_cast() {
        Some(Thing::Group(ships)) => {
            Box::new((0..ships.len()).map(move |place| Ok(Thing::Ship(ships[place]).into())))
        }
        _ => Box::new(
            [Err(format!("`for` cannot go through {}", describe_type(&value)).into())].into_iter(),
        ),
    });
    Arc::new(module)
});

/// Returns an engine for parsing, which replaces the names at these positions.
pub(super) fn parser(renames: BTreeMap<Position, String>) -> Engine {
    let mut engine = Engine::new_raw();
    engine
        .set_max_expr_depths(MAX_EXPRESSION_DEPTH, MAX_EXPRESSION_DEPTH)
        .set_max_string_size(MAX_TEXT_BYTES)
        .set_max_array_size(MAX_ITEMS)
        .set_max_map_size(MAX_ITEMS)
        .set_max_variables(MAX_VARIABLES)
        .set_max_functions(MAX_FUNCTIONS)
        // With interning, two variables in the tree could not be told apart by their addresses.
        .set_max_strings_interned(0)
        .set_allow_anonymous_fn(false);
    #[allow(deprecated, reason = "Rhai marks what may change, and its version is pinned")]
    engine.on_parse_token(move |token, at, _| match (token, renames.get(&at)) {
        (Token::Identifier(_) | Token::Reserved(_), Some(name)) => {
            Token::Identifier(Box::new(name.as_str().into()))
        }
        // Rhai reserves these words but does not use them, and the API needs them as names.
        (Token::Reserved(word), _) if ["shared", "spawn"].contains(&word.as_str()) => {
            Token::Identifier(word)
        }
        (other, _) => other,
    });
    engine
}

/// Returns an engine for running a script. It has neither a debugger nor Rhai's limits on the size
/// of values, since with those each `push` copies or walks its whole list. The meter has the limits.
pub(super) fn engine(dialect: Dialect) -> Engine {
    let mut engine = Engine::new_raw();
    engine
        .set_max_call_levels(MAX_CALL_DEPTH)
        .set_max_variables(MAX_VARIABLES)
        // Rhai's own limit is off, because the meter counts operations instead.
        .set_max_operations(0)
        // Interning is off, because threads would contend for the string table.
        .set_max_strings_interned(0)
        .set_fail_on_invalid_map_property(true)
        .register_global_module(API.clone())
        .on_progress(|_| meter::step().err().map(Dynamic::from));
    if dialect == Dialect::Test {
        let mut module = Module::new();
        api::TEST_FUNCTIONS.iter().for_each(|function| add_function(&mut module, function));
        engine.register_global_module(Arc::new(module));
    }
    engine
}

/// Registers the globals that are specific to one script: its constants, and its stores with their
/// fields.
pub(super) fn add_globals(
    engine: &mut Engine,
    sites: Arc<Sites>,
    constants: &[(String, Dynamic)],
    fields: &[String],
) {
    if sites.needs_text_limit {
        engine.set_max_string_size(MAX_TEXT_BYTES);
    }
    let texts = constants.iter().filter_map(|(name, value)| {
        Some((name.clone(), value.as_immutable_string_ref().ok()?.len() / 16))
    });
    let costs = BTreeMap::from_iter(texts);
    #[allow(deprecated, reason = "Rhai marks what may change, and its version is pinned")]
    engine.on_var(move |name, place, cx| {
        let (site, scope) = (sites.get(name), cx.scope());
        site.inspect(|site| meter::reach(site.at));
        CALL.with(|call| {
            if let Some(value) = scope.get(name).filter(|_| place > 0) {
                return Ok(call.progress.access.local(site, value, scope).map(|()| None)?);
            }
            call.progress.access.global(site, name, scope);
            match name {
                ME => Ok(Some(Thing::Faction(call.me()).into())),
                _ => Ok(charge(2 + costs.get(name).unwrap_or(&0)).map(|()| None)?),
            }
        })
    });
    let mut module = Module::new();
    for store in Store::ALL {
        module.set_var(store.name(), Thing::Store(store));
    }
    for (name, value) in constants {
        module.set_var(name, value.clone().into_read_only());
    }
    for field in fields {
        add_getter(&mut module, field);
        add_setter(&mut module, field);
    }
    engine.register_global_module(Arc::new(module));
}

fn add_function(module: &mut Module, function: &'static Function) {
    let (name, names) = (function.name(), function.parameters());
    let (passing, operations) = match (function.changes_first, function.works_in_place) {
        (true, _) => (Passing::Changed, IN_PLACE_OPERATIONS),
        (_, true) => (Passing::InPlace, IN_PLACE_OPERATIONS),
        _ => (Passing::Copied, NATIVE_OPERATIONS),
    };
    for count in function.least_arguments()..=names.len() {
        let names = names.clone();
        add(module, name, count, passing, move |call, values| {
            charge(operations)?;
            call.require(function.within, || format!("`{name}`"))?;
            let result = (function.run)(call, &mut Args { names: &names, values });
            call.progress.access.is_unchanged = passing == Passing::InPlace;
            produced(call, result.map_err(|message| format!("`{name}`: {message}"))?)
        });
    }
}

/// Registers a property getter. Rhai looks up `get$x` and `set$x` for the property `x`.
fn add_getter(module: &mut Module, name: &str) {
    let own = name.to_owned();
    add(module, &format!("get${name}"), 1, Passing::Copied, move |call, values| {
        charge(NATIVE_OPERATIONS)?;
        let store = store_in(values[0]);
        let Some((store, focus)) = store.zip(take_focus(call, store, &own)) else {
            return properties::get(call, values[0], &own).and_then(|it| produced(call, it));
        };
        let part = call.store(store)?.get_part(&own, &focus);
        call.progress.access.focus = Some(focus);
        part.inspect(|part| call.progress.access.note(part))
    });
}

fn add_setter(module: &mut Module, name: &str) {
    let own = name.to_owned();
    add(module, &format!("set${name}"), 2, Passing::InPlace, move |call, values| {
        if call.progress.access.is_unchanged {
            return give(());
        }
        charge(NATIVE_OPERATIONS)?;
        let Some(store) = store_in(values[0]) else {
            return Err(format!("nothing can be assigned to {}", describe_type(values[0])));
        };
        call.require(store.written_in(), || format!("changing `{}`", store.name()))?;
        match take_focus(call, Some(store), &own) {
            Some(focus) => call.store(store)?.set_part(&own, &focus, values[1]).and_then(give),
            None => call.store(store)?.set(&own, values[1]).and_then(give),
        }
    });
}

fn store_in(value: &Dynamic) -> Option<Store> {
    match *value.read_lock::<Thing>()? {
        Thing::Store(store) => Some(store),
        _ => None,
    }
}

fn take_focus(call: &mut Call<'_>, store: Option<Store>, field: &str) -> Option<Focus> {
    call.progress.access.focus.take_if(|focus| store.is_some_and(|it| focus.is_on(it, field)))
}

/// Charges for the result of a native function, and returns it.
fn produced(call: &mut Call<'_>, result: Dynamic) -> Outcome {
    call.progress.access.note(&result);
    charge_for(&result).map(|()| result)
}

/// How Rhai passes the first argument to a native function.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Passing {
    Copied,
    /// By reference, to a function that does not change it.
    InPlace,
    Changed,
}

/// Registers a native function. Every parameter accepts any type, so that the function itself can
/// explain a wrong argument.
fn add(
    module: &mut Module,
    name: &str,
    parameters: usize,
    passing: Passing,
    run: impl Fn(&mut Call<'_>, &mut [&mut Dynamic]) -> Outcome + Send + Sync + 'static,
) {
    let func = Arc::new(move |cx: Option<NativeCallContext<'_>>, values: &mut [&mut Dynamic]| {
        cx.inspect(|cx| meter::reach(cx.call_position()));
        CALL.with(|mut call| {
            let result = run(&mut call, values);
            let failure = result.as_ref().err().map(|it| (meter::position(), it.clone()));
            call.progress.failure = call.progress.failure.take().or(failure);
            result.map_err(Box::<EvalAltResult>::from)
        })
    });
    let (has_context, is_pure, is_volatile) = (true, passing != Passing::Changed, true);
    let func = match passing {
        Passing::Copied => RhaiFunc::Pure { func, has_context, is_pure, is_volatile },
        _ => RhaiFunc::Method { func, has_context, is_pure, is_volatile },
    };
    let types = vec![TypeId::of::<Dynamic>(); parameters];
    FuncRegistration::new(name).set_into_module_raw(module, types, func);
}
