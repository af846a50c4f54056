//! A SPIR-V module, indexed: its types, constants, names, variables and functions.

use std::ops::Range;
use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};
use spirv::{Decoration, Dim, Op, StorageClass};

use super::{Result, Unsupported, unsupported};
use crate::glsl::{SamplerShape, Scalar};
use crate::ir::SourceLine;

pub type Id = u32;

/// The most numbers in one array or struct; 256 KiB a pixel.
const MOST_WORDS: u32 = 1 << 16;
const HEADER_WORDS: usize = 5;

#[derive(Clone, Copy)]
pub struct Instruction<'a> {
    pub op: Op,
    pub operands: &'a [u32],
    /// 0 if it has none.
    pub line: u32,
}

impl Instruction<'_> {
    pub fn source_line(&self) -> SourceLine {
        SourceLine { line: self.line }
    }

    /// Gives the error this line, unless it has one.
    pub fn blame(&self, error: Unsupported) -> Unsupported {
        Unsupported { line: error.line.or((self.line > 0).then(|| self.source_line())), ..error }
    }
}

#[derive(Clone)]
pub enum Shape {
    Void,
    Scalar(Scalar),
    Vector {
        element: Id,
        len: u32,
    },
    Matrix {
        element: Id,
        len: u32,
    },
    Array {
        element: Id,
        len: u32,
    },
    Struct(Vec<Id>),
    Pointer(Id),
    /// One word: the sampler's number.
    Sampler(SamplerType),
    /// An error, but only if it is used.
    Unsupported(String),
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub struct SamplerType {
    pub shape: SamplerShape,
    pub scalar: Scalar,
    pub is_shadow: bool,
}

pub struct Global {
    pub id: Id,
    pub ty: Id,
    pub storage: StorageClass,
    pub initial: Option<Id>,
}

#[derive(Default)]
pub struct Function<'a> {
    pub result_type: Id,
    /// Each one's type and id.
    pub params: Vec<(Id, Id)>,
    /// From the first label on.
    pub body: Vec<Instruction<'a>>,
}

/// An id, or a member of the struct type with that id.
pub type Subject = (Id, Option<u32>);

#[derive(Default)]
pub struct Module<'a> {
    pub entry: Id,
    /// With their sizes in words.
    types: FxHashMap<Id, (Shape, u32)>,
    /// The arrays, and the structs that hold one.
    array_types: FxHashSet<Id>,
    global_types: FxHashMap<Id, Id>,
    /// With their types.
    pub constants: FxHashMap<Id, (Id, Arc<[u32]>)>,
    names: FxHashMap<Subject, String>,
    decorations: FxHashMap<(Subject, Decoration), u32>,
    pub globals: Vec<Global>,
    pub functions: FxHashMap<Id, Function<'a>>,
}

fn text(words: &[u32]) -> String {
    let bytes: Vec<u8> = words.iter().flat_map(|word| word.to_le_bytes()).take_while(|&byte| byte != 0).collect();
    String::from_utf8_lossy(&bytes).into_owned()
}

impl<'a> Module<'a> {
    pub fn parse(words: &'a [u32]) -> Result<Self> {
        let mut module = Self::default();
        let (mut rest, mut line, mut open) = (words.get(HEADER_WORDS..).unwrap_or_default(), 0, None);
        while let Some(&first) = rest.first() {
            let (Some(op), Some(([_, operands @ ..], after))) =
                (Op::from_u32(first & 0xffff), rest.split_at_checked(first as usize >> 16))
            else {
                return unsupported("the shader is too large for SPIR-V: an array or a list of arguments is too long");
            };
            rest = after;
            match (op, &mut open) {
                (Op::Line, _) => line = operands[1],
                (Op::NoLine, _) => {}
                (Op::Function, _) => {
                    open = Some((operands[1], Function { result_type: operands[0], ..Function::default() }))
                }
                (Op::FunctionEnd, _) => module.functions.extend(open.take()),
                (Op::FunctionParameter, Some((_, function))) => function.params.push((operands[0], operands[1])),
                (_, Some((_, function))) => function.body.push(Instruction { op, operands, line }),
                (_, None) => module.declare(op, operands),
            }
        }
        module.global_types = module.globals.iter().map(|global| (global.id, global.ty)).collect();
        Ok(module)
    }

    fn declare(&mut self, op: Op, operands: &[u32]) {
        let mut decorate = |subject: Subject, words: &[u32]| {
            let key = Decoration::from_u32(words[0]).map(|decoration| (subject, decoration));
            self.decorations.extend(key.map(|key| (key, words.get(1).copied().unwrap_or(0))));
        };
        match op {
            Op::EntryPoint => self.entry = operands[1],
            Op::Name => _ = self.names.insert((operands[0], None), text(&operands[1..])),
            Op::MemberName => _ = self.names.insert((operands[0], Some(operands[1])), text(&operands[2..])),
            Op::Decorate => decorate((operands[0], None), &operands[1..]),
            Op::MemberDecorate => decorate((operands[0], Some(operands[1])), &operands[2..]),
            Op::Variable => self.globals.push(Global {
                id: operands[1],
                ty: self.pointee(operands[0]),
                storage: StorageClass::from_u32(operands[2]).unwrap_or(StorageClass::Private),
                initial: operands.get(3).copied(),
            }),
            _ => {
                if let Some(shape) = self.declared_shape(op, operands) {
                    let measured = self.measured(shape);
                    let holds_array = match &measured.0 {
                        Shape::Struct(members) => members.iter().any(|&member| self.holds_array(member)),
                        shape => matches!(shape, Shape::Array { .. }),
                    };
                    self.array_types.extend(holds_array.then_some(operands[0]));
                    self.types.insert(operands[0], measured);
                } else if let Some(words) = self.declared_constant(op, operands) {
                    self.constants.insert(operands[1], (operands[0], words));
                }
            }
        }
    }

    fn declared_constant(&self, op: Op, operands: &[u32]) -> Option<Arc<[u32]>> {
        let len = self.words(*operands.first()?).ok()?;
        Some(match op {
            Op::Constant => operands[2..].into(),
            Op::ConstantTrue => [1].into(),
            Op::ConstantFalse | Op::ConstantNull | Op::Undef => vec![0; len as usize].into(),
            Op::ConstantComposite => {
                let parts: Option<Vec<_>> =
                    operands[2..].iter().map(|id| Some(&self.constants.get(id)?.1[..])).collect();
                parts?.concat().into()
            }
            _ => return None,
        })
    }

    fn declared_shape(&self, op: Op, operands: &[u32]) -> Option<Shape> {
        Some(match (op, operands) {
            (Op::TypeVoid, _) => Shape::Void,
            (Op::TypeBool, _) => Shape::Scalar(Scalar::Bool),
            (Op::TypeInt, &[_, 32, 0]) => Shape::Scalar(Scalar::Uint),
            (Op::TypeInt, &[_, 32, _]) => Shape::Scalar(Scalar::Int),
            (Op::TypeFloat, &[_, 32, ..]) => Shape::Scalar(Scalar::Float),
            (Op::TypeInt | Op::TypeFloat, _) => {
                Shape::Unsupported(format!("{}-bit numbers are not supported", operands[1]))
            }
            (Op::TypeVector, &[_, element, len]) => Shape::Vector { element, len },
            (Op::TypeMatrix, &[_, element, len]) => Shape::Matrix { element, len },
            (Op::TypeArray, &[_, element, len]) => Shape::Array { element, len: self.constants.get(&len)?.1[0] },
            (Op::TypeStruct, _) => Shape::Struct(operands[1..].to_vec()),
            (Op::TypePointer, &[_, _, pointee]) => Shape::Pointer(pointee),
            (Op::TypeSampledImage, &[_, image]) => self.shape(image).clone(),
            (Op::TypeImage, &[_, texel, dim, depth, arrayed, multisampled, sampled, ..]) => {
                let shape = match (Dim::from_u32(dim)?, arrayed, multisampled, sampled) {
                    (Dim::Dim2D, 0, 0, 1) => SamplerShape::Flat,
                    (Dim::Dim2D, 1, 0, 1) => SamplerShape::FlatArray,
                    (Dim::Dim3D, 0, 0, 1) => SamplerShape::Volume,
                    (Dim::DimCube, 0, 0, 1) => SamplerShape::Cube,
                    _ => {
                        return Some(Shape::Unsupported(
                            "only 2D, 2D array, 3D and cube samplers are supported".into(),
                        ));
                    }
                };
                Shape::Sampler(SamplerType { shape, scalar: self.scalar(texel)?, is_shadow: depth == 1 })
            }
            _ => return None,
        })
    }

    fn measured(&self, shape: Shape) -> (Shape, u32) {
        let words = match &shape {
            Shape::Scalar(_) | Shape::Sampler(_) => Ok(1),
            Shape::Vector { element, len } | Shape::Matrix { element, len } | Shape::Array { element, len } => {
                self.words(*element).map(|words| u64::from(words) * u64::from(*len))
            }
            Shape::Struct(members) => members.iter().map(|&member| self.words(member).map(u64::from)).sum(),
            _ => Ok(0),
        };
        match words {
            Ok(words) if words <= MOST_WORDS.into() => (shape, words as u32),
            Ok(words) => {
                (Shape::Unsupported(format!("an array of {words} numbers is too large: the limit is {MOST_WORDS}")), 0)
            }
            Err(error) => (Shape::Unsupported(error.message), 0),
        }
    }

    pub fn shape(&self, ty: Id) -> &Shape {
        self.types.get(&ty).map_or(&Shape::Void, |(shape, _)| shape)
    }

    pub fn words(&self, ty: Id) -> Result<u32> {
        match self.types.get(&ty) {
            Some((Shape::Unsupported(message), _)) => unsupported(message),
            Some(&(_, words)) => Ok(words),
            None => unsupported("the shader uses a type that is not supported"),
        }
    }

    /// The type itself, if it is no pointer.
    pub fn pointee(&self, ty: Id) -> Id {
        if let Shape::Pointer(pointee) = self.shape(ty) { *pointee } else { ty }
    }

    pub fn scalar(&self, ty: Id) -> Option<Scalar> {
        if let Shape::Scalar(scalar) = self.shape(ty) { Some(*scalar) } else { None }
    }

    /// The type and number of a vector's, matrix's or array's elements.
    pub fn elements(&self, ty: Id) -> Option<(Id, u32)> {
        match *self.shape(ty) {
            Shape::Vector { element, len } | Shape::Matrix { element, len } | Shape::Array { element, len } => {
                Some((element, len))
            }
            _ => None,
        }
    }

    /// The type and first word of a part of a composite. The index is clamped.
    pub fn part(&self, ty: Id, index: u32) -> Result<(Id, u32)> {
        match (self.shape(ty), self.elements(ty)) {
            (Shape::Struct(members), _) => {
                let before: Result<u32> = members[..index as usize].iter().map(|&member| self.words(member)).sum();
                Ok((members[index as usize], before?))
            }
            (_, Some((element, len))) => {
                Ok((element, (index as i32).clamp(0, len as i32 - 1) as u32 * self.words(element)?))
            }
            _ => self.words(ty).and(unsupported("only vectors, matrices, arrays and structs have parts")),
        }
    }

    /// The words of a composite that a path of constant indices leads to.
    pub fn span(&self, mut ty: Id, path: &[u32]) -> Result<Range<usize>> {
        let mut first = 0;
        for &index in path {
            let (part, offset) = self.part(ty, index)?;
            (ty, first) = (part, first + offset as usize);
        }
        Ok(first..first + self.words(ty)? as usize)
    }

    pub fn has_arrays(&self) -> bool {
        !self.array_types.is_empty()
    }

    /// Whether the type is an array, or a struct with one in it.
    pub fn holds_array(&self, ty: Id) -> bool {
        self.array_types.contains(&ty)
    }

    pub fn global_type(&self, variable: Id) -> Option<Id> {
        self.global_types.get(&variable).copied()
    }

    /// Whether the variable has the name of those in which glslang passes arguments.
    pub fn is_argument_copy(&self, variable: Id) -> bool {
        self.name((variable, None)) == "param"
    }

    pub fn name(&self, subject: Subject) -> &str {
        self.names.get(&subject).map_or("", String::as_str)
    }

    /// Its first operand, or 0 if it takes none.
    pub fn decoration(&self, subject: Subject, decoration: Decoration) -> Option<u32> {
        self.decorations.get(&(subject, decoration)).copied()
    }
}
