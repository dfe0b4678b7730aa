"""Where JavaScript says something that no declaration does."""

FACTS = r"""
      ^[ \t]*+ (?: /\*(?s:.*?)\*/ | //.* )
    | (?P<message>
          \b (?: throw\ (?:new\ )?[\w$.]++ | new\ [\w$.]*?(?:Error|Exception) | \w*?[wW]arn\w*+ | console\.error
               | \w*?[dD]eprecate\w*+ | createError | invariant )
          \( (?=[^)]*?["'`])
        | \b message:\ ["'`]
      )
    | (?P<setting> \b env (?: \.(?!NODE_ENV)[A-Z][A-Z\d_]++\b | \[ ) )
    | (?P<constant> \b (?:const|var|let)\ (?:_*+[A-Z][A-Z\d_]{2,}+ | default\w*+) \ =\ (?!require\() )
    | (?P<default>
          (?:\?\?|\|\|)\ (?:-?\d\d|[1-9]|["'`]\w|true|false)
        | (?:!==?\ (?:undefined|void\ 0|null)\s++\?\ [\w$.?]++\s++:|===?\ (?:undefined|void\ 0|null)\s++\?)\ (?:-?\d|["']\w)
      )
"""
DEFINITION = r"""\s*+(?:(?:export|default|declare|abstract|static|async|get|set)\ )*+
    (?: (?:function\*?|class|interface|namespace)\ ([\w$]+)
      | (?:const|let|var)\ ([\w$]+)\ =\ (?:/\*.*?\*/\ )?(?:async\ )?(?:function|class|\(|[\w$]+\ =>)
      | ([\w$]+)\.(?:prototype\.)?([\w$]+)\ =\ (?:async\ )?function
      | (?!(?:if|for|while|switch|catch|return|function)\b) ([\w$]+)\ ?\([^()]*+\)\ \{$
    )"""
