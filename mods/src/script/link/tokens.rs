//! A script's tokens, for what must be known before it is parsed.

use std::collections::BTreeMap;

use rhai::{Position, Token as RhaiToken};

use crate::script::sandbox;

#[derive(Debug, PartialEq, Eq)]
pub(in crate::script) enum Token {
    Name(String),
    Text(String),
    /// A keyword, a symbol or a number, as it is written.
    Other(String),
}

impl Token {
    pub(in crate::script) fn is(&self, written: &str) -> bool {
        matches!(self, Self::Other(own) if own == written)
    }
}

/// Returns each token with its position, up to the first that is malformed.
pub(in crate::script) fn tokens(text: &str) -> Vec<(Token, Position)> {
    let (parser, inputs) = (sandbox::parser(BTreeMap::new()), [text]);
    let (lexer, control) = parser.lex(&inputs);
    // For each open brace, whether it is that of a `${`.
    let (mut tokens, mut braces, mut after_text) = (Vec::new(), Vec::new(), false);
    for (token, at) in lexer {
        match token {
            RhaiToken::EOF | RhaiToken::LexError(_) => break,
            RhaiToken::LeftBrace | RhaiToken::MapStart => braces.push(after_text),
            // Rhai's parser tells the lexer in the same way that the text goes on.
            RhaiToken::RightBrace => {
                control.borrow_mut().is_within_text = braces.pop() == Some(true);
            }
            _ => {}
        }
        after_text = matches!(token, RhaiToken::InterpolatedString(_));
        let token = match token {
            RhaiToken::Identifier(name) => Token::Name(name.to_string()),
            RhaiToken::StringConstant(text) => Token::Text(text.to_string()),
            RhaiToken::InterpolatedString(_) => Token::Other("`".into()),
            other => Token::Other(other.to_string()),
        };
        tokens.push((token, at));
    }
    tokens
}
