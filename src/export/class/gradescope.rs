//! Who handed in each submission, from Gradescope's `submission_metadata.yml`.

use std::collections::BTreeMap;

use yaml_rust2::parser::{Event, Parser};

/// A mapping or a sequence that is being read.
enum Open {
    /// With the key whose value comes next.
    Mapping(Option<String>),
    Sequence,
}

/// The names, by the submission's folder. The file is Ruby's YAML, whose keys begin with a colon. It is read as events,
/// since a tree would copy what each alias stands for, and holds every autograder's output too.
pub fn students(yaml: &str) -> BTreeMap<String, String> {
    use Open::{Mapping, Sequence};
    let (mut parser, mut open) = (Parser::new_from_str(yaml), Vec::new());
    let mut names = BTreeMap::<_, Vec<_>>::new();
    while let Some((event, _)) = parser.next_token().ok().filter(|(event, _)| *event != Event::StreamEnd) {
        let scalar = match event {
            Event::MappingStart(..) | Event::SequenceStart(..) => {
                open.push(if matches!(event, Event::MappingStart(..)) { Mapping(None) } else { Sequence });
                continue;
            }
            Event::MappingEnd | Event::SequenceEnd => open.pop().and(None),
            Event::Scalar(text, ..) => Some(text),
            Event::Alias(_) => None,
            _ => continue,
        };
        if let [Mapping(Some(folder)), Mapping(Some(list)), Sequence, Mapping(Some(key))] = &open[..]
            && (list.as_str(), key.as_str()) == (":submitters", ":name")
        {
            names.entry(folder.clone()).or_default().extend(scalar.clone());
        }
        if let Some(Mapping(key)) = open.last_mut() {
            *key = key.is_none().then(|| scalar.unwrap_or_default());
        }
    }
    names.into_iter().map(|(folder, names)| (folder, names.join(", "))).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_are_found_among_any_aliases_and_nesting() {
        let laughs = String::from_iter((0..99).map(|at| format!("  :a{}: &a{0} [*a{at}, *a{at}]\n", at + 1)));
        let yaml = format!(
            "---\nsubmission_1:\n  :a0: &a0 [x]\n{laughs}  :deep:\n  {}x\n  :submitters:\n  - :sid: *a0\n    \
             :name: Zoë\n  - {{':name': 'Li: Wei'}}\n  :results:\n  - :name: a test\n",
            "- ".repeat(100_000)
        );
        assert_eq!(students(&yaml), [("submission_1".to_owned(), "Zoë, Li: Wei".to_owned())].into());
    }
}
