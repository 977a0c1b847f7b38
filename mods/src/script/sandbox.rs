//! A Rhai engine that has nothing but the language and the [API](super::api).
//!
//! Rhai's standard packages are left out. They are not charged by size, and the number of times
//! that their sorts call back into a script depends on the platform's library, which would make
//! peers' operation counts diverge.

use std::any::TypeId;
use std::collections::BTreeMap;
use std::ops::{Range, RangeInclusive};
use std::sync::{Arc, LazyLock};

use rhai::debugger::{DebuggerCommand, DebuggerEvent};
use rhai::{
    ASTNode, Array, Dynamic, Engine, EvalAltResult, Expr, FuncRegistration, Module, Position,
    RhaiFunc, Token,
};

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

/// What calling any native function costs.
const NATIVE_OPERATIONS: u64 = 6;

static API: LazyLock<Arc<Module>> = LazyLock::new(|| {
    let mut module = Module::new();
    api::functions().chain(api::OPERATORS).for_each(|function| add_function(&mut module, function));
    properties::names().for_each(|name| add_getter(&mut module, name));
    add(&mut module, FuncRegistration::new("index$get$"), 2, false, |call, values| {
        api::index(call, values[0], values[1])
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

/// Returns an engine for running a script.
pub(super) fn engine(dialect: Dialect) -> Engine {
    let mut engine = Engine::new_raw();
    engine
        .set_max_call_levels(MAX_CALL_DEPTH)
        .set_max_string_size(MAX_TEXT_BYTES)
        .set_max_array_size(MAX_ITEMS)
        .set_max_map_size(MAX_ITEMS)
        .set_max_variables(MAX_VARIABLES)
        // Rhai's own limit is off, because the meter counts operations instead.
        .set_max_operations(0)
        // Interning is off, because threads would contend for the string table.
        .set_max_strings_interned(0)
        .set_fail_on_invalid_map_property(true)
        .register_global_module(API.clone())
        .on_progress(|_| charge(1).err().map(Dynamic::from));
    #[allow(deprecated, reason = "Rhai marks what may change, and its version is pinned")]
    engine.register_debugger(
        |_, debugger| debugger,
        |_, event, node, _, position| {
            // Only steps count. Rhai also reports a function's exit, even while an error
            // propagates.
            if matches!(event, DebuggerEvent::Step) {
                meter::reach(position);
                if let ASTNode::Expr(Expr::StringConstant(text, _)) = node {
                    charge(text_cost(text.len()))?;
                }
            }
            Ok(DebuggerCommand::StepInto)
        },
    );
    if dialect == Dialect::Test {
        let mut module = Module::new();
        api::TEST_FUNCTIONS.iter().for_each(|function| add_function(&mut module, function));
        engine.register_global_module(Arc::new(module));
    }
    engine
}

/// Returns the cost of using a string literal.
fn text_cost(bytes: usize) -> usize {
    bytes / 16
}

/// Registers the globals that are specific to one script: its constants, and its stores with their
/// fields.
pub(super) fn add_globals(engine: &mut Engine, constants: &[(String, Dynamic)], fields: &[String]) {
    let texts = constants.iter().filter_map(|(name, value)| {
        Some((name.clone(), text_cost(value.as_immutable_string_ref().ok()?.len())))
    });
    let costs = BTreeMap::from_iter(texts);
    #[allow(deprecated, reason = "Rhai marks what may change, and its version is pinned")]
    engine.on_var(move |name, place, cx| match cx.scope().get(name).filter(|_| place > 0) {
        Some(value) => Ok(charge_for(value).map(|()| None)?),
        None if name == ME => Ok(Some(CALL.with(|call| Thing::Faction(call.me())).into())),
        None => Ok(charge(2 + costs.get(name).unwrap_or(&0)).map(|()| None)?),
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
        let name = field.clone();
        add(
            &mut module,
            FuncRegistration::new(format!("set${field}")),
            2,
            true,
            move |call, values| {
                let Some(Thing::Store(store)) = values[0].clone().try_cast() else {
                    return Err(format!("nothing can be assigned to {}", describe_type(values[0])));
                };
                call.require(store.written_in(), || format!("changing `{}`", store.name()))?;
                call.store(store)?.set(&name, values[1]).and_then(give)
            },
        );
    }
    engine.register_global_module(Arc::new(module));
}

fn add_function(module: &mut Module, function: &'static Function) {
    let (name, names) = (function.name(), function.parameters());
    for count in function.least_arguments()..=names.len() {
        let names = names.clone();
        add(
            module,
            FuncRegistration::new(name),
            count,
            function.changes_first,
            move |call, values| {
                call.require(function.within, || format!("`{name}`"))?;
                let result = (function.run)(call, &mut Args { names: &names, values });
                result.map_err(|message| format!("`{name}`: {message}"))
            },
        );
    }
}

/// Registers a property getter. Rhai looks up `get$x` and `set$x` for the property `x`.
fn add_getter(module: &mut Module, name: &str) {
    let own = name.to_owned();
    add(module, FuncRegistration::new(format!("get${name}")), 1, false, move |call, values| {
        properties::get(call, values[0], &own)
    });
}

/// Registers a native function. Every parameter accepts any type, so that the function itself can
/// explain a wrong argument.
fn add(
    module: &mut Module,
    registration: FuncRegistration,
    parameters: usize,
    changes_first: bool,
    run: impl Fn(&mut Call<'_>, &mut [&mut Dynamic]) -> Outcome + Send + Sync + 'static,
) {
    let func =
        Arc::new(move |_: Option<rhai::NativeCallContext<'_>>, values: &mut [&mut Dynamic]| {
            charge(NATIVE_OPERATIONS)?;
            let result = CALL.with(|mut call| {
                let result = run(&mut call, values);
                let failure = result.as_ref().err().map(|it| (meter::position(), it.clone()));
                call.progress.failure = call.progress.failure.take().or(failure);
                result
            })?;
            charge_for(&result)?;
            Ok::<_, Box<EvalAltResult>>(result)
        });
    let (has_context, is_pure, is_volatile) = (false, !changes_first, true);
    let func = match changes_first {
        true => RhaiFunc::Method { func, has_context, is_pure, is_volatile },
        false => RhaiFunc::Pure { func, has_context, is_pure, is_volatile },
    };
    registration.set_into_module_raw(module, vec![TypeId::of::<Dynamic>(); parameters], func);
}
