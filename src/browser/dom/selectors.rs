//! CSS selectors, parsed into the lists that `js/selectors.js` matches. `js/bridge.d.ts` has their shape.

use cssparser::{ParseError, Parser, Token, parse_nth};
use serde_json::{Value, json};

pub type Parsed<T = Value> = Result<T, ParseError<()>>;

pub fn list(input: &mut Parser) -> Parsed {
    input.parse_comma_separated(complex).map(Value::from)
}

/// Compounds from left to right, each after its combinator.
fn complex(input: &mut Parser) -> Parsed {
    let mut compounds = Vec::new();
    while !input.is_exhausted() {
        input.skip_whitespace();
        let combinator = input.try_parse(|input| match input.next() {
            Ok(&Token::Delim(sign @ ('>' | '+' | '~'))) => Ok(sign),
            _ => Err(()),
        });
        input.skip_whitespace();
        let mut tests = Vec::new();
        while let Some(test) = simple(input)? {
            tests.push(test);
        }
        if tests.is_empty() {
            return Err(ParseError::unexpected_token());
        }
        compounds.push(json!({ "combinator": combinator.unwrap_or(' '), "tests": tests }));
    }
    if compounds.is_empty() { Err(ParseError::unexpected_token()) } else { Ok(compounds.into()) }
}

/// `None` where the compound ends.
fn simple(input: &mut Parser) -> Parsed<Option<Value>> {
    let start = input.state();
    Ok(Some(match input.next_including_whitespace().cloned() {
        Ok(Token::Ident(name)) => json!({ "kind": "tag", "name": &*name }),
        Ok(Token::Delim('*')) => json!({ "kind": "any", "name": "*" }),
        Ok(Token::Delim('&')) => json!({ "kind": "pseudo", "name": "parent" }),
        Ok(Token::IDHash(name)) => json!({ "kind": "id", "name": &*name }),
        Ok(Token::Delim('.')) => json!({ "kind": "class", "name": &**input.expect_ident()? }),
        Ok(Token::SquareBracketBlock) => input.parse_nested_block(attribute)?,
        Ok(Token::Colon) => pseudo(input)?,
        _ => {
            input.reset(&start);
            return Ok(None);
        }
    }))
}

fn attribute(input: &mut Parser) -> Parsed {
    let name = input.expect_ident_cloned()?;
    let operator = match input.next() {
        Err(_) => return Ok(json!({ "kind": "attribute", "name": &*name })),
        Ok(Token::Delim('=')) => "=",
        Ok(Token::IncludeMatch) => "~=",
        Ok(Token::DashMatch) => "|=",
        Ok(Token::PrefixMatch) => "^=",
        Ok(Token::SuffixMatch) => "$=",
        Ok(Token::SubstringMatch) => "*=",
        Ok(_) => return Err(ParseError::unexpected_token()),
    };
    let value = input.expect_ident_or_string()?.to_string();
    let any_case = input.expect_ident().is_ok_and(|flag| flag.eq_ignore_ascii_case("i"));
    Ok(json!({ "kind": "attribute", "name": &*name, "operator": operator, "value": value, "anyCase": any_case }))
}

/// The name of a pseudo-element keeps one colon.
fn pseudo(input: &mut Parser) -> Parsed {
    let colon = if input.try_parse(Parser::expect_colon).is_ok() { ":" } else { "" };
    match input.next_including_whitespace()?.clone() {
        Token::Ident(name) => Ok(json!({ "kind": "pseudo", "name": format!("{colon}{}", name.to_ascii_lowercase()) })),
        Token::Function(name) => input.parse_nested_block(|input| {
            let name = format!("{colon}{}", name.to_ascii_lowercase());
            Ok(match name.as_str() {
                "not" | "is" | "where" | "has" | "host" | ":slotted" => {
                    json!({ "kind": "pseudo", "name": name, "list": list(input)? })
                }
                _ if name.starts_with("nth-") => json!({ "kind": "pseudo", "name": name, "nth": parse_nth(input)? }),
                _ => {
                    while input.next().is_ok() {}
                    json!({ "kind": "pseudo", "name": name })
                }
            })
        }),
        _ => Err(ParseError::unexpected_token()),
    }
}
