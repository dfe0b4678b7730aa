"""Where Rust code says something that no doc comment does."""

# Each alternative starts with a plain character, which lets the search skip ahead many times as quickly.
FACTS = r"""
    # Comments, tests, characters and the attributes that a card shows anyway hold no fact.
      //.* | /\*(?s:.*?)(?:\*/|\Z) | '\\?"'
    | \#\[cfg\((?:all\()?test\b.*\n (?>(?:\#.*\n)*) mod\ \w++\ \{\n (?s:.*?) \n\}
    | \#!?\[ (?:doc|deprecated|must_use|cfg_attr|allow|expect|(?:un)?stable|rustc_\w++)\b
      (?>(?:[^\]"]++|"(?>(?:[^"\\]++|\\(?s:.))*)")*)
    | \#" (?<=r\#") (?s:.*?) "\#
    | " (?=[^"]*?[A-Za-z]{2}\ [A-Za-z'`]++\ [A-Za-z{`]) (?P<message>) (?>(?:[^"\\]++|\\(?s:.))*)"
    | " (?:(?<=\#\[error\(")|(?<=write_str\(")|(?<=\ =>\ ")) (?=[A-Za-z]++\ [A-Za-z])
      (?>(?:[^"\\]++|\\.)*)" (?P<message_>)
    | " (?<=[(\[]") [A-Z][A-Z\d]*+_[A-Z\d_]++ " (?P<setting>)
    | "(?>(?:[^"\\]++|\\(?s:.))*)"?
    | env (?: ::var(?:_os)? | ! ) \( (?!") (?P<setting_>)
    | env (?: ::var(?:_os)? | ! ) \( "\w*+" (?P<setting__>)
    | const\ [A-Z][A-Z\d_]{2,}+:[^=\n]++= (?P<constant>)
    | static\ [A-Z][A-Z\d_]{2,}+:[^=\n]++= (?=\ [\d"]) (?P<constant_>)
    | \.unwrap_or\( (?=[1-9]|"\w|true|false|[A-Z_]{3}|Duration::) (?P<default>)
    | :\ (?=(?:Some\()? (?:[1-9][\d_.\ *<()]*+|true|Duration::from_\w++\(\d++\)|[A-Z]++_[A-Z_]++) \)?,\n) (?P<default_>)
"""
DEFINITION = r"""
    \s*+ (?>(?: (?:pub(?:\([^)]*+\))?|const|async|unsafe|default|extern(?:\ "[^"]*+")?)\ )*)
    (?: (?:fn|struct|enum|union|trait|macro_rules!)\ (\w++)
      | impl\b (?: .*\ for\ | (?:<(?>(?:[^<>]|<[^<>]*+>)*)>)?\ ) (?>(?:&|mut\ |dyn\ |\w++::)*) (\w++) )
"""
