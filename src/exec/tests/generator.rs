//! Random GLSL with nested control flow, which always ends.

use fastrand::Rng;

const INTS: [&str; 8] = ["a", "b", "c", "p", "q", "total", "pair.n", "lanes.x"];
const FLOATS: [&str; 5] = ["x", "y", "level", "pair.v.x", "pair.v.y"];
pub const UNIFORM_WORDS: usize = 8;

pub struct Generator {
    rng: Rng,
    functions: u32,
    /// The counters of the loops around this point.
    counters: Vec<String>,
    can_break: bool,
    names: u32,
    /// Keeps the work of nested calls and loops small.
    calls_left: u32,
    has_derivatives: bool,
}

impl Generator {
    /// Defines `uvec4 run(uvec4)`.
    pub fn program(seed: u64) -> String {
        Self::write(seed, false)
    }

    /// The same, but some take derivatives.
    pub fn grid_program(seed: u64) -> String {
        Self::write(seed, seed % 5 < 2)
    }

    fn write(seed: u64, has_derivatives: bool) -> String {
        let mut this = Self {
            rng: Rng::with_seed(seed),
            functions: 0,
            counters: Vec::new(),
            can_break: false,
            names: 0,
            calls_left: 0,
            has_derivatives,
        };
        let mut text = "uniform int knobs[6]; uniform vec2 dial; int total; float level; int shared_list[3];\n\
                        const int TABLE[5] = int[](3, 1, 4, 1, 5); struct Pair { int n; vec2 v; };\n"
            .to_owned();
        for _ in 0..this.rng.u32(1..5) {
            this.calls_left = 3;
            // Some are made too large to inline.
            let ballast =
                if this.rng.u32(0..6) == 0 { "x = sin(x) + y; y = exp(-x * x);".repeat(220) } else { String::new() };
            let (body, result) = (this.block(3), this.int(2));
            text += &format!(
                "int f{}(int p, inout int q, out float y) {{ int a = p, b = knobs[1], c, list[5]; ivec3 lanes; Pair pair;\n\
                 float x = float(q & 15); {ballast}\n{body}\nreturn {result}; }}\n",
                this.functions,
            );
            this.functions += 1;
        }
        let last = this.functions - 1;
        text + &format!(
            "uvec4 run(uvec4 g) {{ int q = int(g.y); float y, z; int r = f{last}(int(g.x), q, y);\n\
             if (g.z > 2u) r += f{last}(knobs[0], q, z);\n\
             return uvec4(r & 0xfffffff, (q + total) & 0xfffffff, floatBitsToUint(y + z), floatBitsToUint(level)); }}"
        )
    }

    fn pick<'a>(&mut self, choices: &[&'a str]) -> &'a str {
        choices[self.rng.usize(..choices.len())]
    }

    /// Often the same in all lanes, so that uniform control flow is met as often as divergent.
    fn int(&mut self, depth: u32) -> String {
        match self.rng.u32(0..if depth == 0 { 5 } else { 12 }) {
            0 => self.rng.u32(0..9).to_string(),
            1 if !self.counters.is_empty() => self.counters[self.rng.usize(..self.counters.len())].clone(),
            1 | 2 => format!("knobs[{}]", self.rng.u32(0..6)),
            3 | 4 => self.pick(&INTS).to_owned(),
            5 => self.element(depth - 1),
            6 => format!("{}[p * 0 + {}]", self.pick(&["TABLE", "knobs"]), self.int(depth - 1)),
            7 => format!("({} ? {} : {})", self.condition(depth - 1), self.int(depth - 1), self.int(depth - 1)),
            8 => format!("int({})", self.float(depth - 1)),
            9 => format!(
                "({} {} (knobs[2] + {}))",
                self.int(depth - 1),
                self.pick(&["/", "%", ">>"]),
                self.int(depth - 1)
            ),
            _ => format!(
                "({} {} {})",
                self.int(depth - 1),
                self.pick(&["+", "-", "*", "^", "&", "|"]),
                self.int(depth - 1)
            ),
        }
    }

    fn element(&mut self, depth: u32) -> String {
        let (array, index) = (self.pick(&["list", "list", "shared_list", "lanes"]), self.int(depth));
        if self.rng.bool() { format!("{array}[{}]", self.rng.u32(0..3)) } else { format!("{array}[p * 0 + {index}]") }
    }

    fn float(&mut self, depth: u32) -> String {
        match self.rng.u32(0..if depth == 0 { 4 } else { 9 }) {
            0 => self.pick(&["0.5", "1.0", "3.0", "-2.0", "dial.x", "dial.y"]).to_owned(),
            1 => format!("float({})", self.int(0)),
            2 if self.has_derivatives => format!("{}({})", self.pick(&["dFdx", "dFdy"]), self.pick(&FLOATS)),
            2 | 3 => self.pick(&FLOATS).to_owned(),
            4 => format!(
                "{}({})",
                self.pick(&["sin", "fract", "abs", "sqrt", "-", "exp2", "floor"]),
                self.float(depth - 1)
            ),
            5 => format!(
                "{}({}, {})",
                self.pick(&["min", "max", "step", "mod"]),
                self.float(depth - 1),
                self.float(depth - 1)
            ),
            _ => format!(
                "({} {} {})",
                self.float(depth - 1),
                self.pick(&["+", "-", "*", "*", "/"]),
                self.float(depth - 1)
            ),
        }
    }

    fn condition(&mut self, depth: u32) -> String {
        let comparison = self.pick(&["<", "<=", "==", "!=", ">"]);
        match self.rng.u32(0..if depth == 0 { 3 } else { 5 }) {
            0 => format!("({} {comparison} {})", self.float(depth), self.float(0)),
            1 => format!("({} {comparison} {})", self.int(depth), self.int(0)),
            2 => format!("(({} & {}) == 0)", self.int(depth), self.rng.u32(1..4)),
            _ => format!(
                "({} {} !{})",
                self.condition(depth - 1),
                self.pick(&["&&", "||", "^^"]),
                self.condition(depth - 1)
            ),
        }
    }

    fn block(&mut self, depth: u32) -> String {
        let statements: String = (0..self.rng.u32(1..5)).map(|_| self.statement(depth) + "\n").collect();
        format!("{{ {statements} }}")
    }

    fn exit(&mut self) -> String {
        match self.rng.u32(0..4) {
            0 | 1 if self.can_break => "break;".to_owned(),
            2 if !self.counters.is_empty() => "continue;".to_owned(),
            _ => format!("return {};", self.int(1)),
        }
    }

    fn breakable(&mut self, write: impl FnOnce(&mut Self) -> String) -> String {
        let outer = std::mem::replace(&mut self.can_break, true);
        let text = write(self);
        self.can_break = outer;
        text
    }

    fn statement(&mut self, depth: u32) -> String {
        match self.rng.u32(0..if depth == 0 { 7 } else { 14 }) {
            0 | 1 => format!("{} {} {};", self.pick(&INTS), self.pick(&["=", "+=", "^="]), self.int(2)),
            2 => format!("{} {} {};", self.pick(&FLOATS), self.pick(&["=", "+="]), self.float(3)),
            3 => format!("{} += {};", self.element(1), self.int(1)),
            4 if self.functions > 0 && self.calls_left > 0 => {
                self.calls_left -= 1;
                format!("a += f{}({}, b, x);", self.rng.u32(0..self.functions), self.int(1))
            }
            4 | 5 => self.pick(&["c = a; a = b; b = c;", "pair.v = pair.v.yx;", "q += a; y += x;"]).to_owned(),
            6 => format!("if ({}) {}", self.condition(1), self.exit()),
            7 => format!("if ({}) {}", self.condition(1), self.block(depth - 1)),
            8 => format!("if ({}) {} else {}", self.condition(1), self.block(depth - 1), self.block(depth - 1)),
            9 => {
                let (condition, leaving, other) =
                    (self.condition(1), self.block(depth - 1) + &self.exit(), self.block(depth - 1));
                if self.rng.bool() {
                    format!("if ({condition}) {{ {leaving} }}")
                } else {
                    format!("if ({condition}) {other} else {{ {leaving} }}")
                }
            }
            10 => self.breakable(|this| {
                let mut labels = ["case 0:", "case 1: case 5:", "case 2:", "default:"];
                this.rng.shuffle(&mut labels);
                let cases: String = labels[..3]
                    .iter()
                    .map(|label| format!("{label} {} {}", this.block(depth - 1), this.pick(&["break;", "break;", ""])))
                    .collect();
                format!("switch ({} & 7) {{ {cases} }}", this.int(1))
            }),
            _ => self.repeat(depth),
        }
    }

    fn repeat(&mut self, depth: u32) -> String {
        self.names += 1;
        // A constant bound has the rounds counted, and one of 66 is too many to unroll.
        let bound = match self.rng.u32(0..6) {
            0 if depth == 1 && self.counters.is_empty() && self.functions == 0 => "66".to_owned(),
            0 | 1 => "4".to_owned(),
            _ => format!("({} & 3)", self.int(0)),
        };
        let counter = format!("i{}", self.names);
        self.counters.push(counter.clone());
        let body = self.breakable(|this| this.block(depth - 1));
        self.counters.pop();
        match self.rng.u32(0..4) {
            0 => format!("{{ int {counter} = 0; do {body} while (++{counter} < {bound}); }}"),
            1 => format!("{{ int {counter} = 0; while (true) {{ if ({counter}++ > {bound}) break; {body} }} }}"),
            _ => format!("for (int {counter} = 0; {counter} < {bound}; {counter}++) {body}"),
        }
    }
}
