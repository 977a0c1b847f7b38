//! Works out the value of an index a second time, because Rhai does not tell it.

use rhai::{Dynamic, Expr, Scope};

use crate::script::chain::{Chain, global_name, local_name};

/// How to find the value that an index, or a property's name, has just had.
#[derive(Clone)]
pub(in crate::script) enum Index {
    Literal(Dynamic),
    Variable(String),
    Arithmetic(fn(i64, i64) -> Option<i64>, Box<[Self; 2]>),
    /// The last value of a variable or of a native function.
    LastKey,
    Unknown,
}

/// What the analysis of an index needs to know about its script.
pub(super) struct Names<'a> {
    pub(super) constants: &'a [(String, Dynamic)],
    pub(super) own_functions: Vec<&'a str>,
}

impl Index {
    /// `is_last` says whether nothing is evaluated between this expression and its chain's root.
    pub(super) fn of(expr: &Expr, is_last: bool, names: &Names<'_>) -> Self {
        let constant = |name| names.constants.iter().rfind(|it| it.0 == name);
        match expr {
            Expr::IntegerConstant(number, _) => Self::Literal((*number).into()),
            Expr::StringConstant(text, _) => Self::Literal(text.clone().into()),
            _ if let Some(name) = local_name(expr) => Self::Variable(name.into()),
            _ if let Some((_, value)) = global_name(expr).and_then(constant) => {
                Self::Literal(value.clone())
            }
            Expr::FnCall(call, _) if call.op_token.is_some() => {
                let operator = match call.name.as_str() {
                    "+" => i64::checked_add,
                    "-" => i64::checked_sub,
                    "*" => i64::checked_mul,
                    "/" => i64::checked_div,
                    "%" => i64::checked_rem,
                    _ => return Self::Unknown,
                };
                let [left, right] = &call.args[..] else { return Self::Unknown };
                let is_left_last = is_last && matches!(right, Expr::IntegerConstant(..));
                let operands =
                    [Self::of(left, is_left_last, names), Self::of(right, is_last, names)];
                Self::Arithmetic(operator, Box::new(operands))
            }
            Expr::FnCall(call, _) if is_last && !names.own_functions.contains(&&*call.name) => {
                Self::LastKey
            }
            Expr::Dot(..) | Expr::Index(..)
                if is_last && matches!(Chain::of(expr).root, Expr::Variable(..)) =>
            {
                Self::LastKey
            }
            _ => Self::Unknown,
        }
    }

    /// Returns a number or a text, or `None` if the index is not known to be either.
    pub(super) fn evaluate(
        &self,
        scope: &Scope<'_>,
        last_key: Option<&Dynamic>,
    ) -> Option<Dynamic> {
        let value = match self {
            Self::Literal(value) => value,
            Self::Variable(name) => scope.get(name)?,
            Self::LastKey => last_key?,
            Self::Arithmetic(operator, operands) => {
                let number = |index: &Self| index.evaluate(scope, last_key)?.as_int().ok();
                return operator(number(&operands[0])?, number(&operands[1])?).map(Dynamic::from);
            }
            Self::Unknown => return None,
        };
        (value.is_int() || value.is_string()).then(|| value.clone())
    }
}

/// Returns the place that an index means in a list. A negative one counts from the end.
pub(super) fn place_in(length: usize, index: i64) -> Option<usize> {
    let place = if index < 0 { index.checked_add(length as i64)? } else { index };
    usize::try_from(place).ok().filter(|&place| place < length)
}
