"""Where Go code says something that no doc comment does."""

# Each alternative starts with a plain character, which lets the search skip ahead many times as quickly.
FACTS = r"""
    # Comments, runes, raw strings, examples and generated tables hold no fact.
      //\ Code\ generated\ (?!by\ protoc).*DO\ NOT\ EDIT (?s:.*)
    | //.* | /\*(?s:.*?)(?:\*/|\Z) | '\\?["`]' | func\ (?:Example|Test)\w*+\( (?s:.*?) \n\}
    | ` (?<=\(`) [A-Za-z][^`\n]*+` (?P<message>)
    | `[^`]*+`
    | " (?:(?<=errors\.New\(")|(?<=Errorf\(")|(?<=panic\(")) (?=[^"\n]{2,200}?\ [A-Za-z]{2})
      (?>(?:[^"\\\n]++|\\.)*)" (?P<message_>)
    | " (?=(?:[^"\\\n]|\\.)*?[A-Za-z]{2}:?\ [A-Za-z']++:?\ [A-Za-z%]) (?>(?:[^"\\\n]++|\\.)*)" (?P<message__>)
    | " [A-Z][A-Z\d]*+_[A-Z\d_]++ " (?![:,]\s*+(?:\d|reflect|$)) (?P<setting>)
    | "(?>(?:[^"\\\n]++|\\.)*)"?
    | Getenv\( (?:"\w*+")? (?P<setting_>)
    | LookupEnv\( (?:"\w*+")? (?P<setting__>)
    | \n (?:const\ |var\ |\t) \w*?(?:[dD]efault|[mM]ax|[mM]in|Timeout|Limit|Size|Interval)\w*+
      (?:\ ++[\w.]++)?\ ++= (?=\ (?:[\d"(]|math\.|time\.|u?int)) (?P<constant>)
    | \nconst\ \w++(?:\ [\w.]++)?\ = (?P<constant_>)
    | :\ ++ (?=(?:[1-9][\d_.\ *<]*+(?:time\.\w++)?|time\.[A-Z]\w++|[dD]efault\w++),\n) (?P<default>)
"""
DEFINITION = r"""
    (?: func\ (?:\( (?:\w++\ )?\*? (\w++) [^)]*+\)\ )? | type\ ) (\w++)
"""
