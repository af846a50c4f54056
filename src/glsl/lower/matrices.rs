//! Matrix algebra on scalars.

use crate::ir::{Builder, Value};

pub struct Matrix {
    columns: Vec<Vec<Value>>,
}

impl Matrix {
    pub fn new(words: &[Value], columns: usize) -> Self {
        Self { columns: words.chunks(words.len() / columns).map(<[Value]>::to_vec).collect() }
    }

    pub fn square(words: &[Value]) -> Self {
        Self::new(words, words.len().isqrt())
    }

    pub fn words(&self) -> Vec<Value> {
        self.columns.concat()
    }

    pub fn transposed(&self) -> Self {
        let row = |row| self.columns.iter().map(|column| column[row]).collect();
        Self { columns: (0..self.columns[0].len()).map(row).collect() }
    }

    pub fn times(&self, b: &Builder, right: &Matrix) -> Self {
        let rows = self.transposed().columns;
        Self {
            columns: right.columns.iter().map(|column| rows.iter().map(|row| b.dot(row, column)).collect()).collect(),
        }
    }

    /// By cofactors; the builder shares the small determinants.
    pub fn determinant(&self, b: &Builder) -> Value {
        match &self.columns[..] {
            [only] => only[0],
            [left, right] => b.sub(b.mul(left[0], right[1]), b.mul(left[1], right[0])),
            _ => b.dot(
                &self.columns[0],
                &(0..self.columns.len()).map(|row| self.cofactor(b, 0, row)).collect::<Vec<_>>(),
            ),
        }
    }

    fn cofactor(&self, b: &Builder, column: usize, row: usize) -> Value {
        let mut columns = self.columns.clone();
        columns.remove(column);
        columns.iter_mut().for_each(|column| _ = column.remove(row));
        let minor = Self { columns }.determinant(b);
        if (column + row).is_multiple_of(2) { minor } else { b.neg(minor) }
    }

    pub fn inverse(&self, b: &Builder) -> Self {
        let (size, scale) = (self.columns.len(), b.div(1.0, self.determinant(b)));
        let column = |column| (0..size).map(|row| b.mul(self.cofactor(b, row, column), scale)).collect();
        Self { columns: (0..size).map(column).collect() }
    }
}
