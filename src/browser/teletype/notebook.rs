//! A Recho notebook as cells: which one is exported, and which must run for it, in what order.

use std::collections::BTreeMap;
use std::ops::Range;

use serde::Serialize;
use tree_sitter::Point;

use super::Options;
use super::syntax::Statement;
use crate::{Error, Result};

/// Calls by which a cell changes as time passes, whatever the cells that it uses do.
const MOTORS: [&str; 3] = ["setInterval", "setTimeout", "requestAnimationFrame"];
const CLOCKS: [&str; 2] = ["recho.now", "recho.interval"];
/// Recho's longest examples have under a hundred.
const MOST_CELLS: usize = 2000;

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Notebook {
    /// Those that must run, each after the cells that it uses.
    pub cells: Vec<Cell>,
    /// Its picture depends on the time alone, so it need run only when a frame is wanted.
    is_stateless: bool,
    #[serde(skip)]
    pub note: Option<String>,
    #[serde(skip)]
    pub warnings: Vec<String>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Cell {
    /// What makes a function of the cell's code, then the code and the function's end.
    #[serde(skip)]
    code: [String; 2],
    #[serde(skip)]
    start: Point,
    inputs: Vec<String>,
    outputs: Vec<String>,
    is_exported: bool,
    /// The exported cell depends on it.
    is_vital: bool,
}

impl Cell {
    /// An expression, with the cell's code where it is in the file. The spacing lies outside the function, whose
    /// text the engine keeps.
    pub fn placed(&self) -> String {
        let ([head, body], Point { row, column }) = (&self.code, self.start);
        match column.checked_sub(head.len()) {
            Some(indent) => ["\n".repeat(row), " ".repeat(indent), format!("{head}{body}")].concat(),
            None if row == 0 => format!("{head}{body}"),
            None => format!("{}{head}\n{}{body}", "\n".repeat(row - 1), " ".repeat(column)),
        }
    }
}

/// The file, for errors.
pub struct Listing<'a> {
    pub name: &'a str,
    pub text: &'a str,
}

impl Listing<'_> {
    fn error(&self, message: String, statement: &Statement) -> Error {
        let start = statement.span.start;
        Error::failed(message).at(self.name, self.text, start..start)
    }
}

struct Graph<'a> {
    statements: &'a [Statement<'a>],
    /// For each statement, those that declare what it uses; and those that use what it declares.
    needs: Vec<Vec<usize>>,
    feeds: Vec<Vec<usize>>,
}

impl<'a> Graph<'a> {
    fn new(statements: &'a [Statement<'a>]) -> Self {
        let mut owners = BTreeMap::<_, Vec<_>>::new();
        for (index, statement) in statements.iter().enumerate() {
            statement.declares.iter().for_each(|name| owners.entry(name).or_default().push(index));
        }
        let needs_of = |statement: &Statement| {
            statement.uses.iter().filter_map(|name| owners.get(name)).flatten().copied().collect()
        };
        let (needs, mut feeds): (Vec<Vec<usize>>, _) =
            (statements.iter().map(needs_of).collect(), vec![Vec::new(); statements.len()]);
        for (index, needs) in needs.iter().enumerate() {
            needs.iter().for_each(|&need| feeds[need].push(index));
        }
        Self { statements, needs, feeds }
    }

    /// Marks the statements that `is_seed` picks, and all that `steps` leads to from a marked one.
    fn spread<'s>(&self, is_seed: impl Fn(usize) -> bool, steps: impl Fn(usize) -> &'s [usize]) -> Vec<bool> {
        let mut marked = Vec::from_iter((0..self.statements.len()).map(is_seed));
        let mut open = Vec::from_iter((0..marked.len()).filter(|&index| marked[index]));
        while let Some(index) = open.pop() {
            open.extend(steps(index).iter().filter(|&&next| !std::mem::replace(&mut marked[next], true)));
        }
        marked
    }

    fn with_users(&self, is_seed: impl Fn(usize) -> bool) -> Vec<bool> {
        self.spread(is_seed, |index| &self.feeds[index])
    }

    fn with_needs(&self, is_seed: impl Fn(usize) -> bool) -> Vec<bool> {
        self.spread(is_seed, |index| &self.needs[index])
    }

    /// The cells that print: a function's `echo` is its caller's.
    fn echoes(&self) -> Vec<usize> {
        let is_definition = |index: usize| self.statements[index].is_definition;
        let callers = |index: usize| if is_definition(index) { &self.feeds[index][..] } else { &[] };
        let prints = self.spread(|index| self.statements[index].uses.contains("echo"), callers);
        // No button is pressed.
        let is_button = |index: usize| self.statements[index].is_button;
        (0..prints.len()).filter(|&index| prints[index] && !is_definition(index) && !is_button(index)).collect()
    }

    /// The marked statements, each after those that it needs and otherwise as in the file; or one that needs itself.
    fn order(&self, marked: &[bool]) -> Result<Vec<usize>, usize> {
        let mut waiting = Vec::from_iter(self.needs.iter().map(Vec::len));
        let mut ready = std::collections::BTreeSet::from_iter((0..marked.len()).filter(|&index| waiting[index] == 0));
        let mut order = Vec::new();
        while let Some(index) = ready.pop_first() {
            order.extend(marked[index].then_some(index));
            for &user in &self.feeds[index] {
                waiting[user] -= 1;
                ready.extend((waiting[user] == 0).then_some(user));
            }
        }
        let Some(stuck) = (0..marked.len()).find(|&index| marked[index] && waiting[index] > 0) else {
            return Ok(order);
        };
        let deeper =
            |index: usize, _| *self.needs[index].iter().find(|&&need| waiting[need] > 0).expect("it waits for one");
        Err((0..marked.len()).fold(stuck, deeper))
    }
}

impl Notebook {
    pub fn new(listing: &Listing, statements: &[Statement], options: &Options) -> Result<Self> {
        if let Some(first_over) = statements.get(MOST_CELLS) {
            let error = listing.error(format!("the notebook passes the limit of {MOST_CELLS} cells"), first_over);
            return Err(error.hint("statements between { and } are one cell"));
        }
        let graph = Graph::new(statements);
        let has_motor = |it: &Statement| {
            it.yields || it.calls.contains("recho.state") || MOTORS.iter().any(|call| it.calls.contains(call))
        };
        let is_ticking = graph.with_users(|index| CLOCKS.iter().any(|call| statements[index].calls.contains(call)));
        let moves = graph.with_users(|index| is_ticking[index] || has_motor(&statements[index]));
        let echoes = graph.echoes();
        let number = choose(listing, statements, &echoes, &moves, options.echo)?;
        let exported = echoes[number - 1];

        // Any cell that can reach an object that the picture depends on may change it.
        let is_vital = graph.with_needs(|index| index == exported);
        let may_meddle = graph.with_users(|index| is_vital[index] && statements[index].may_hold_state);
        let is_silent = |index: usize| statements[index].declares.is_empty() && !echoes.contains(&index);
        let runs = graph.with_needs(|index| {
            is_vital[index] || may_meddle[index] || is_silent(index) || statements[index].is_malformed
        });
        let order = graph.order(&runs).map_err(|index| {
            let name = statements[index].declares.first().expect("another cell uses it");
            listing.error(format!("`{name}` is defined in a circle: it uses a cell that uses it"), &statements[index])
        })?;
        let mut owners = BTreeMap::new();
        for (index, name) in
            order.iter().flat_map(|&index| statements[index].declares.iter().map(move |name| (index, *name)))
        {
            if owners.insert(name, index).is_some() && graph.feeds[index].iter().any(|&user| runs[user]) {
                return Err(listing.error(format!("`{name}` is defined more than once"), &statements[index]));
            }
        }
        let keeps_state = |&index: &usize| {
            let statement = &statements[index];
            (statement.may_hold_state && !is_ticking[index])
                || has_motor(statement)
                || statement
                    .calls
                    .iter()
                    .any(|callee| ["random", "shuffle", "sample"].iter().any(|word| callee.contains(word)))
                || ["window", "globalThis", "self", "document"].iter().any(|global| statement.uses.contains(global))
        };
        let cell = |&index: &usize| {
            let statement = &statements[index];
            let inputs = Vec::from_iter(
                statement.uses.iter().filter(|name| owners.contains_key(**name)).map(|name| name.to_string()),
            );
            let outputs = Vec::from_iter(statement.declares.iter().map(|name| name.to_string()));
            let code = wrap(listing.text, statement, &inputs, &outputs, options)?;
            Ok(Cell {
                code,
                start: statement.start,
                inputs,
                outputs,
                is_exported: index == exported,
                is_vital: is_vital[index],
            })
        };
        let is_control =
            |name: &String| statements.iter().flat_map(|it| &it.controls).any(|(control, _)| control == name);
        let unknown = options.set.keys().filter(|name| !is_control(name));
        let (count, line) = (echoes.len(), statements[exported].start.row + 1);
        Ok(Self {
            cells: order.iter().map(cell).collect::<Result<_>>()?,
            is_stateless: !order.iter().any(keeps_state),
            note: (count > 1 && options.echo.is_none()).then(|| {
                format!("{count} cells echo, and number {number}, at line {line}, is exported; --echo N picks another")
            }),
            warnings: unknown.map(|name| format!("the notebook has no control `{name}` to set")).collect(),
        })
    }
}

/// The number, from 1, of the echo to export.
fn choose(
    listing: &Listing,
    statements: &[Statement],
    echoes: &[usize],
    moves: &[bool],
    asked: Option<u32>,
) -> Result<usize> {
    match asked.map(|number| number as usize) {
        _ if echoes.is_empty() => Err(Error::failed(format!("{} never prints: no cell calls `echo`", listing.name))),
        None => Ok(echoes.iter().rposition(|&index| moves[index]).map_or(echoes.len(), |at| at + 1)),
        Some(number) if (1..=echoes.len()).contains(&number) => Ok(number),
        Some(number) => {
            let lines = Vec::from_iter(echoes.iter().map(|&index| (statements[index].start.row + 1).to_string()));
            Err(Error::usage(format!("--echo {number} is none of the notebook's {}", echoes.len()))
                .hint(format!("the cells that echo begin at lines {}", lines.join(", "))))
        }
    }
}

fn wrap(
    text: &str,
    statement: &Statement,
    inputs: &[String],
    outputs: &[String],
    options: &Options,
) -> Result<[String; 2]> {
    let Range { start, end } = statement.span;
    let mut edits = Vec::new();
    for (name, span) in &statement.controls {
        let Some(track) = options.set.get(*name) else { continue };
        let (true, &[value]) = (track.is_constant(), &track.at(0.0)[..]) else {
            return Err(Error::usage(format!("the control `{name}` takes one number, or true or false")));
        };
        let is_switch = matches!(&text[span.clone()], "true" | "false");
        edits.push((span.clone(), if is_switch { (value != 0.0).to_string() } else { value.to_string() }));
    }
    // What a function leaves for later, as with a timer, prints in the cell that called it.
    for &Range { start, end } in &statement.echoing_bodies {
        let is_block = text[start..].starts_with('{');
        edits.push((start..start, format!("{{const echo=echoOfCaller$();{}", if is_block { "" } else { "return " })));
        edits.push((end..end, "}".into()));
    }
    edits.sort_by_key(|(span, _)| (span.start, span.end));
    let (mut body, mut copied) = (String::new(), start);
    for (span, new) in edits {
        if span.start >= copied {
            body.extend([&text[std::mem::replace(&mut copied, span.end)..span.start], &new]);
        }
    }
    let body = statement.dynamic_import.clone().unwrap_or(body + &text[copied..end]);
    let (kind, inputs, outputs) = (if statement.awaits { "async" } else { "" }, inputs.join(","), outputs.join(","));
    Ok([
        format!("(echo,echoOfCaller$,recho,invalidation)=>{kind}({inputs})=>{{"),
        format!("{body}\n;return[{outputs}]}}"),
    ])
}
