//! What the top-level statements of a script declare and use.

use std::collections::BTreeSet;
use std::ops::Range;

use tree_sitter::{Node, Parser, Point};

use super::respelling::respelt;

const FUNCTIONS: [&str; 6] = [
    "arrow_function",
    "function_declaration",
    "function_expression",
    "generator_function",
    "generator_function_declaration",
    "method_definition",
];
const BLOCKS: [&str; 6] =
    ["statement_block", "for_statement", "for_in_statement", "catch_clause", "switch_body", "class"];
const CONTROLS: [&str; 3] = ["recho.number", "recho.toggle", "recho.radio"];

type Names<'a> = BTreeSet<&'a str>;

#[derive(Debug, Default)]
pub struct Statement<'a> {
    /// In bytes.
    pub span: Range<usize>,
    /// Its first line and column, from 0.
    pub start: Point,
    pub declares: Names<'a>,
    /// The names that it takes from outside itself.
    pub uses: Names<'a>,
    /// What it calls, as written: `f`, `recho.now`.
    pub calls: Names<'a>,
    pub awaits: bool,
    pub yields: bool,
    pub is_export: bool,
    /// It is one call of `recho.button`.
    pub is_button: bool,
    pub is_malformed: bool,
    /// It only declares functions or classes.
    pub is_definition: bool,
    /// What it declares may be an object, or a function with variables of its own, that other code can change.
    pub may_hold_state: bool,
    /// Each variable that holds a control, and where the control's value is written.
    pub controls: Vec<(&'a str, Range<usize>)>,
    /// The bodies of its outermost functions that use `echo`.
    pub echoing_bodies: Vec<Range<usize>>,
    /// For an import, code that does the same inside a function.
    pub dynamic_import: Option<String>,
}

#[derive(Default)]
struct Scope<'a> {
    is_function: bool,
    /// It is a function's, or lies within one.
    is_in_function: bool,
    declared: Names<'a>,
    used: Names<'a>,
}

/// Code that does not parse comes as malformed statements, for the engine to describe.
pub fn statements(text: &str) -> Vec<Statement<'_>> {
    let mut parser = Parser::new();
    parser.set_language(&tree_sitter_javascript::LANGUAGE.into()).expect("the grammar suits the parser");
    let mut parse = |code: &[u8]| parser.parse(code, None).expect("parsing is never cancelled");
    let first = parse(text.as_bytes());
    let code = respelt(text, first.root_node());
    let tree = if code == text.as_bytes() { first } else { parse(&code) };
    let root = tree.root_node();
    let nodes = if root.is_error() { vec![root] } else { children(root) };
    // The tree's own rows are those of the respelt code.
    let lines = Vec::from_iter([0].into_iter().chain(text.match_indices('\n').map(|(at, _)| at + 1)));
    let read = |node: Node<'_>| {
        let row = lines.partition_point(|&start| start <= node.start_byte()) - 1;
        Statement { start: Point::new(row, node.start_byte() - lines[row]), ..Reader::read(text, node) }
    };
    nodes.into_iter().filter(|node| node.kind() != "hash_bang_line").map(read).collect()
}

fn children(node: Node<'_>) -> Vec<Node<'_>> {
    node.named_children(&mut node.walk()).filter(|child| child.kind() != "comment").collect()
}

struct Reader<'a> {
    text: &'a str,
    statement: Statement<'a>,
    scopes: Vec<Scope<'a>>,
}

impl<'a> Reader<'a> {
    fn read(text: &'a str, node: Node<'_>) -> Statement<'a> {
        let statement = Statement { span: node.byte_range(), is_malformed: node.has_error(), ..Statement::default() };
        let mut reader = Self { text, statement, scopes: vec![Scope { is_function: true, ..Scope::default() }] };
        reader.walk(node);
        let Scope { declared, used, .. } = reader.scopes.pop().expect("the outermost stays");
        reader.statement.uses = &used - &declared;
        let values = Vec::from_iter(children(node).into_iter().filter_map(|child| child.child_by_field_name("value")));
        match node.kind() {
            "lexical_declaration" | "variable_declaration" => {
                reader.statement.is_definition = values.iter().all(|value| FUNCTIONS.contains(&value.kind()));
                reader.statement.may_hold_state = !values.iter().all(|&value| reader.is_constant(value));
            }
            "function_declaration" | "generator_function_declaration" | "class_declaration" => {
                reader.statement.is_definition = true;
            }
            "import_statement" => return reader.import(node),
            "export_statement" => {
                let listed =
                    children(node).into_iter().filter(|child| child.kind() == "export_clause").flat_map(children);
                let names =
                    listed.filter_map(|specifier| children(specifier).pop()).map(|name| &text[name.byte_range()]);
                return Statement { is_export: true, declares: names.chain(declared).collect(), ..reader.statement };
            }
            "expression_statement" => {
                let callee = node.named_child(0).and_then(|call| reader.field(call, "function"));
                return Statement { is_button: callee == Some("recho.button"), ..reader.statement };
            }
            // A `var` in a block is the block's own.
            _ => return reader.statement,
        }
        Statement { declares: declared, ..reader.statement }
    }

    fn source(&self, node: Node<'_>) -> &'a str {
        &self.text[node.byte_range()]
    }

    fn field(&self, node: Node<'_>, name: &str) -> Option<&'a str> {
        node.child_by_field_name(name).map(|child| self.source(child))
    }

    /// With a cursor, since code may nest deeper than the stack.
    fn walk(&mut self, root: Node<'_>) {
        let mut cursor = root.walk();
        loop {
            self.enter(cursor.node());
            if cursor.goto_first_child() {
                continue;
            }
            loop {
                self.leave(cursor.node());
                if cursor.goto_next_sibling() {
                    break;
                }
                if !cursor.goto_parent() {
                    return;
                }
            }
        }
    }

    fn enter(&mut self, node: Node<'_>) {
        let (kind, field) = (node.kind(), |name| node.child_by_field_name(name));
        if kind.ends_with("function_declaration") || kind == "class_declaration" {
            self.declare(field("name"), false);
        }
        if opens_scope(node) {
            let is_function = FUNCTIONS.contains(&kind);
            let is_in_function = is_function || self.is_in_function();
            self.scopes.push(Scope { is_function, is_in_function, ..Scope::default() });
            let own_name = field("name").filter(|_| kind != "method_definition");
            [own_name, field("parameters"), field("parameter")].into_iter().for_each(|it| self.declare(it, false));
        }
        // The grammar takes `await` for a name where one could stand, as in `await [a, b].map(f)`.
        match if kind == "identifier" && self.source(node) == "await" { "await" } else { kind } {
            "identifier" | "shorthand_property_identifier" | "shorthand_property_identifier_pattern" => {
                let name = self.source(node);
                self.scopes.last_mut().expect("the outermost stays").used.insert(name);
            }
            "lexical_declaration" | "variable_declaration" => {
                let is_hoisted = kind == "variable_declaration";
                children(node).into_iter().for_each(|it| self.declare(it.child_by_field_name("name"), is_hoisted));
            }
            "for_in_statement" if field("kind").is_some() => {
                self.declare(field("left"), self.field(node, "kind") == Some("var"));
            }
            "variable_declarator" => {
                let call = field("value")
                    .filter(|&call| self.field(call, "function").is_some_and(|it| CONTROLS.contains(&it)));
                let value = call.and_then(|call| children(call.child_by_field_name("arguments")?).into_iter().next());
                self.statement.controls.extend(self.field(node, "name").zip(value.map(|value| value.byte_range())));
            }
            "call_expression" => self.statement.calls.extend(self.field(node, "function")),
            "await" => self.statement.awaits |= !self.is_in_function(),
            "yield" => self.statement.yields = true,
            _ => {}
        }
    }

    fn leave(&mut self, node: Node<'_>) {
        if opens_scope(node) {
            let Scope { declared, used, is_function, .. } = self.scopes.pop().expect("it was entered");
            if is_function && used.contains("echo") && !declared.contains("echo") && !self.is_in_function() {
                self.statement.echoing_bodies.extend(node.child_by_field_name("body").map(|body| body.byte_range()));
            }
            self.scopes.last_mut().expect("the outermost stays").used.extend(used.difference(&declared));
        }
    }

    fn is_in_function(&self) -> bool {
        self.scopes.last().is_some_and(|scope| scope.is_in_function)
    }

    /// Each name that a pattern binds.
    fn declare(&mut self, pattern: Option<Node<'_>>, is_hoisted: bool) {
        let scope =
            self.scopes.iter_mut().rfind(|scope| scope.is_function || !is_hoisted).expect("the outermost is one");
        let mut patterns = Vec::from_iter(pattern);
        while let Some(node) = patterns.pop() {
            match node.kind() {
                "identifier" | "shorthand_property_identifier_pattern" => {
                    _ = scope.declared.insert(&self.text[node.byte_range()])
                }
                "assignment_pattern" | "object_assignment_pattern" => patterns.extend(node.child_by_field_name("left")),
                "pair_pattern" => patterns.extend(node.child_by_field_name("value")),
                _ => patterns.extend(children(node)),
            }
        }
    }

    /// Whether an expression is surely a primitive, a new function, a clock or a library.
    fn is_constant(&self, mut value: Node<'_>) -> bool {
        while let ("await_expression" | "parenthesized_expression", &[inner]) = (value.kind(), &children(value)[..]) {
            value = inner;
        }
        match value.kind() {
            "number" | "string" | "template_string" | "true" | "false" | "unary_expression" => true,
            "binary_expression" => !matches!(self.field(value, "operator"), Some("||" | "&&" | "??")),
            "call_expression" => self.field(value, "function").is_some_and(|callee| {
                let from_recho = callee.strip_prefix("recho.");
                callee.starts_with("Math.")
                    || matches!(from_recho, Some("now" | "interval" | "number" | "toggle" | "require"))
            }),
            kind => FUNCTIONS.contains(&kind),
        }
    }

    fn import(self, node: Node<'_>) -> Statement<'a> {
        let from = self.field(node, "source").unwrap_or_default().replacen("npm:", "", 1);
        let (mut code, mut declares) = (format!("await import({from});"), Names::new());
        let clause = children(node).into_iter().filter(|child| child.kind() == "import_clause").flat_map(children);
        for part in clause.flat_map(|part| if part.kind() == "named_imports" { children(part) } else { vec![part] }) {
            let name = self.source(children(part).pop().unwrap_or(part));
            let pattern = match part.kind() {
                "namespace_import" => name.to_owned(),
                _ => format!("{{{}: {name}}}", self.field(part, "name").unwrap_or("default")),
            };
            code += &format!("const {pattern} = await import({from});");
            declares.insert(name);
        }
        Statement { declares, uses: Names::new(), awaits: true, dynamic_import: Some(code), ..self.statement }
    }
}

fn opens_scope(node: Node<'_>) -> bool {
    node.is_named() && (FUNCTIONS.contains(&node.kind()) || BLOCKS.contains(&node.kind()))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn names(code: &str) -> (String, String) {
        let [statement] = &statements(code)[..] else { panic!("{code} is one statement") };
        let list = |names: &Names| Vec::from_iter(names.iter().copied()).join(" ");
        (list(&statement.declares), list(&statement.uses))
    }

    #[test]
    fn a_name_is_used_only_where_no_inner_scope_declares_it() {
        for (code, declares, uses) in [
            ("const {a, b: [c = d], ...e} = f({g}).h;", "a c e", "d f g"),
            ("function f(x, {y} = z) { return f(x + y + w); var w; }", "f", "z"),
            ("{ for (const x of xs) { var v = x; } try {} catch (e) { e; } v; y; }", "", "xs y"),
            ("{ { let x; } x; for (k in o); }", "", "k o x"),
            ("class A extends B { m(x) { return m(x, A); } }", "A", "B m"),
            ("echo(x => `${x} ${y}` + /z;/ + 'w;'); // v", "", "echo y"),
            ("import d, {a as b, c} from 'm';", "b c d", ""),
        ] {
            assert_eq!(names(code), (declares.into(), uses.into()), "{code}");
        }
    }
}
