//! The equations that give the size of a buffer, such as `floor($WIDTH / 4.0)`.

/// Far above any that people write; it bounds the recursion.
pub const MAX_BYTES: usize = 512;

/// `None` if it is malformed, or uses what is not known. It has at most [`MAX_BYTES`].
pub fn evaluate(equation: &str, variable: &dyn Fn(&str) -> Option<f64>) -> Option<f64> {
    let mut parser = Parser { rest: equation, variable };
    parser.sum().filter(|_| parser.rest.trim().is_empty())
}

struct Parser<'a> {
    rest: &'a str,
    variable: &'a dyn Fn(&str) -> Option<f64>,
}

impl<'a> Parser<'a> {
    fn takes(&mut self, sign: char) -> bool {
        self.rest.trim_start().strip_prefix(sign).inspect(|rest| self.rest = rest).is_some()
    }

    fn word(&mut self) -> &'a str {
        let text = self.rest.trim_start();
        self.rest = text.trim_start_matches(|c: char| c.is_ascii_alphanumeric() || "_.".contains(c));
        &text[..text.len() - self.rest.len()]
    }

    fn sum(&mut self) -> Option<f64> {
        let mut sum = self.product()?;
        loop {
            match () {
                () if self.takes('+') => sum += self.product()?,
                () if self.takes('-') => sum -= self.product()?,
                () => return Some(sum),
            }
        }
    }

    fn product(&mut self) -> Option<f64> {
        let mut product = self.factor()?;
        loop {
            match () {
                () if self.takes('*') => product *= self.factor()?,
                () if self.takes('/') => product /= self.factor()?,
                () => return Some(product),
            }
        }
    }

    fn factor(&mut self) -> Option<f64> {
        if self.takes('-') {
            return Some(-self.factor()?);
        }
        if self.takes('$') {
            return (self.variable)(self.word());
        }
        let word = self.word();
        if !self.takes('(') {
            return word.parse().ok();
        }
        let mut arguments = vec![self.sum()?];
        while self.takes(',') {
            arguments.push(self.sum()?);
        }
        self.takes(')').then_some(match (word, &arguments[..]) {
            ("", [x]) => *x,
            ("floor", [x]) => x.floor(),
            ("ceil", [x]) => x.ceil(),
            ("round", [x]) => x.round(),
            ("abs", [x]) => x.abs(),
            ("sqrt", [x]) => x.sqrt(),
            ("pow", [x, y]) => libm::pow(*x, *y),
            ("min", all) => all.iter().copied().reduce(f64::min)?,
            ("max", all) => all.iter().copied().reduce(f64::max)?,
            _ => return None,
        })
    }
}
