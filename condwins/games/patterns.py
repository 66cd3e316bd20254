"""The headings and values that the reader recognises. ``book/input.md`` lists them for users."""

import re
from collections.abc import Collection

from condwins.records.validation import GAME_COLUMNS
from condwins.tabular.text import normalize_case

LOG_COLUMNS = ("team", "opponent", "runs_scored", "runs_allowed")
OWN_RUNS_COLUMNS = ("team", "runs_scored", "id")
PAIRED_COLUMNS = ("team", "runs_scored", "venue")
# In order of precedence: a sheet that has the columns of both layouts has a row for each side.
LAYOUTS = (
    LOG_COLUMNS,
    GAME_COLUMNS,
    ("team", "opponent", "score"),
    ("home", "away", "home_away_score"),
    ("home", "away", "away_home_score"),
    ("home", "away", "score"),
    OWN_RUNS_COLUMNS,
    PAIRED_COLUMNS,
    # The name of the sheet gives the team.
    ("opponent", "runs_scored", "runs_allowed"),
    ("opponent", "score"),
)
LAYOUT_ROLES = frozenset(role for layout in LAYOUTS for role in layout) - {"id"}
TYPE_ROLES = ("playoff", "type", "round")

# The patterns up to OUT_OF_SEASON apply to extract_alphanumeric(text).
HOME, AWAY = "(teams)?(home|host)", "(teams)?(away|visitors?|visiting|vis|road|guest)"
OPPONENT = "(opp|opponents?|opposing|opposition)"
SCORE = "(score|runs|runsscored|r|points|pts|goals)"
HEADINGS = {
    "home": f"{HOME}(team)?(name)?|team1",
    "away": f"{AWAY}(team)?(name)?|team2",
    "home_runs": f"({HOME}(team)?|team1){SCORE}|{SCORE}({HOME}|1)|hruns|hscore",
    "away_runs": f"({AWAY}(team)?|team2){SCORE}|{SCORE}({AWAY}|2)|[av]runs|[av]score",
    "team": "tm|team(name)?",
    "school": "(school|club)(name)?",  # The team, unless another heading names it.
    "opponent": f"{OPPONENT}(team)?(name)?",
    "runs_scored": f"(team)?{SCORE}|{SCORE}?(for|scored)|rs|rf|gf",
    "runs_allowed": f"{OPPONENT}{SCORE}|{SCORE}?(against|allowed)|ra|ga",
    "date": "(game|match|official)?date(time)?",
    "id": "(game|match)(id|pk)|gid",
    "season": "season(id|year)?",
    "year": "year(id)?",
    "status": "(game|match)?status(code|name)?|(status)?(detailed(state|status)|statuscode"
    "|(abstract|coded)?gamestate|abstractgamecode)",
    "ruling": "ruling|forfeit(ed|info|information)?",
    "winner": "wteam",
    "protest": "protestinfo",
    "winning_pitcher": "winningpitcherid",
    "playoff": "(is)?(playoffs?|postseason|allstar)(game)?",
    "type": "(game|season|match)(type|kind)(id|code)?|type|stage|phase|competition",
    "round": "round",
}
ROLE_GROUPS = "|".join(f"(?P<{role}>{pattern})" for role, pattern in HEADINGS.items())
ROLE = re.compile(f"(?:dates)?(?:games)?(?:{ROLE_GROUPS})")  # Flattened JSON has these prefixes.
# In a header that names no side, each pair stands for home and away, as in "Winner Score".
SIDE_SYNONYMS = (("teama", "teamb"), ("winn(er|ing)", "los(er|ing)"))
# A column takes one of these roles only if it holds both sides' runs.
RESULT = "(final|ft|game|match)?(score(line)?s?|runs|results?|res|outcome)?"
SCORE_HEADINGS = {
    "home_away_score": f"(?=.{{3}}){RESULT}(ha|hv|home(away|visitor|first)){RESULT}",
    "away_home_score": f"(?=.{{3}}){RESULT}([av]h|(away|visitor)(home|first)){RESULT}",
    "score": f"(?=.){RESULT}",
}
DECISION_HEADING = re.compile("wl[td]?|winloss|results?|res|outcome|winner|winningteam|wonby")
REMARK_HEADING = re.compile("(game)?(note|comment|remark)s?")
REGULAR = re.compile("r|rs|reg|regular(season)?|정규(시즌|리그)|例行賽|公式戦")
IN_SEASON = re.compile(
    "(non|inter|intra)?(league|conference|division(al)?)|home|away|neutral|day|night|single"
    r"|doubleheader|(first|second|1st|2nd)half|(week|round|matchday|group|regularseason)\w{1,2}"
)
OUT_OF_SEASON = re.compile(
    "^post$|postseason|playoff|allstar|wildcard|series|lcs|final|championship|preseason|spring"
    "|exhibition|friendly"
)

# The remaining patterns apply to normalize_case(text).
FALSE_VALUES = ("", "0", "n", "no", "f", "false", "na", "nan", "none", "null", "-")
UNPLAYED, UNFINISHED, FORFEITED = "unplayed or postponed", "unfinished", "forfeited"
FINAL, VOID = "final", "void"
# The first match classifies a status. A reason may follow the word, as in "Delayed: Rain".
STATUS_WORDS = {
    FORFEITED: r".*\bforfeit(ed)?",
    VOID: r".*\b(void(ed)?|annull?ed|nullified|no contest)",
    UNPLAYED: r"ppd|post?poned?|.*\bcancell?ed|canc|ccd|rain(ed)? ?out|not (played|started)"
    "|unplayed|scheduled|upcoming|pre[- ]?game|(game )?preview|tb[ad]|中止",
    UNFINISHED: "susp(ended)?|abandoned|in[- ]?progress|live|warm[- ]?up|(rain )?delay(ed)?|review"
    r"|instant replay|(manager|player|umpire) (challenge|review)|(top|mid|bot|bottom|end) \d\w*",
    FINAL: "final|f|ft|game over|completed?|finished|ended|played|closed|(경기)?종료|(試合)?終了"
    "|official|done|after extra|(win|won|loss|lost|tied?)$",
}
# The words that may follow a final status or a score. Any other may mean that it does not count.
FINAL_QUALIFIER = re.compile(
    "final|f|ft|full|time|score|result|official|game|gm|g|dh|doubleheader|st|nd|rd|th|e?x|xi|ei"
    "|extras?|inn?|inns|innings?|ot|overtime|so|aet|after|walk|off|walkoff|wo|mercy|run|rule|early"
    "|short(ened)?|called|due|to|by|rain|snow|wet|grounds|venue|fog|cold|air|quality|wind|inclement"
    "|weather|power|lightning|emergency|tragedy|covid|dark(ness)?|curfew|limit|delay(ed)?|makeup"
    "|tied?|won|lost|decision|tiebreaker"
)
# The Stats API's codes apply only in a column that has its "F", and results in one with W and L.
STATS_API_CODES = {
    FORFEITED: r"[qr]\w?",
    UNPLAYED: r"[cds]\w?",
    UNFINISHED: r"[ilmnptu]\w?",
    FINAL: r"[fo]\w?",
}
RESULT_CODES = {FINAL: "[wlt]"}
# The content of a score cell before a game: a dash, a missing value, a status or the start time.
NO_SCORE = re.compile(
    r"[-–—.?: ]*|vs?\.?|@|#?n/?a|<na>|nan|null|none|\\n|p( ?- ?p)?"
    r"|and matchups|\d\d?:\d\d ?[ap]\.?m\b.*"
    rf"|({STATUS_WORDS[UNPLAYED]}|{STATUS_WORDS[UNFINISHED]})\b.*"
)
TOTAL = re.compile(r"(\w+ )?((sub)?totals?|sum|average|avg|mean|合計)( runs| games| result)?:?")
OUT_OF_SEASON_TITLE = re.compile(
    r"\b(play.?offs?|(pre|post).?season|exhibitions?|spring training)\b"
)
EXCLUDING_REMARK = re.compile(
    rf"\W*({STATUS_WORDS[VOID]}\b|cancell?ed|{OUT_OF_SEASON_TITLE.pattern}|scrimmage|friendly)"
)
SCORELINE = re.compile(r"(?!-)(\D*?)(\d{1,3})x? ?(?:[-‐-―−:]|to) ?(\d{1,3})(?![-/.:]?\d)(.{0,60})")
# Also matches what a spreadsheet makes of a score: a date, as in "3-May", or a time.
NUMBER_PAIR = re.compile(r"\d\D+\d|\d[-/. ]+[a-z]{3}|^[a-z]{3}-\d")
TIME = re.compile(r"\d\d?:\d\d")
DECISION = re.compile(r"(?<![a-z])([wltd]|win|won|loss|lost|tied?|draw)(?![a-z])")
DECISION_CELL = re.compile(rf"{DECISION.pattern}(-wo|\W*(\d.*)?)")
VENUE_PREFIX = re.compile(r"\A\s*(@ ?|(at|vs\.?) )")
VENUES = (
    dict.fromkeys(["h", "home"], "home")
    | dict.fromkeys(["v", "a", "@", "vis", "visitor", "away", "road"], "away")
    | dict.fromkeys(["n", "neutral"], "neutral")
)
# A row with no game is in season if it starts with a REMARK, or has only IN_SEASON_PHRASEs.
REMARK = re.compile(
    r"[\W\d]*(all.?star break|no games?|byes?|source|provided by|when using sr|generated"
    r"|(last )?updated|printed|https?)\b"
)
IN_SEASON_PHRASE = re.compile(
    r"(?<![a-z])((first|second|1st|2nd) half|\w+ (division|conference)|week ending"
    "|jan(uary)?|feb(ruary)?|mar(ch)?|apr(il)?|may|june?|july?|aug(ust)?|sept?(ember)?|oct(ober)?"
    "|nov(ember)?|dec(ember)?|(mon|tues?|wed(nes)?|thu(rs?)?|fri|sat(ur)?|sun)(day)?|st|nd|rd|th"
    r"|[ap]m|week(end)?|wk|round(?= ?\d)|match ?day|opening|day|division|conference|group|pool"
    "|(inter)?league|regular|season|games?|doubleheader|home|away|schedule|results|fixtures|scores"
    "|page|continued|(sub)?totals?|average|byes?|off|tb[ad]|ppd|postponed|cancell?ed|rain(ed)? ?out"
    "|of|make.?ups?|rescheduled|gameweek"
    "|one|two|three|four|five|six|seven|eight|nine|ten)(?![a-z])"
)


def is_final_qualifier(reason: str) -> bool:
    """Return whether every word of ``reason`` is a FINAL_QUALIFIER."""
    return all(map(FINAL_QUALIFIER.fullmatch, re.findall(r"[^\W\d_]+", reason)))


def is_in_season(subtitle: str, team_words: Collection[str], is_bye: bool) -> bool:
    """Return whether ``subtitle`` is only a date, a week, a team or a remark on the source."""
    subtitle = normalize_case(subtitle[:200])
    if REMARK.match(subtitle):
        return True
    words = [word for word in re.findall(r"\w+", subtitle) if word not in team_words]
    if OUT_OF_SEASON.search("".join(words)):
        return False
    remainder = IN_SEASON_PHRASE.sub(" ", subtitle)
    return is_bye or set(re.findall(r"[^\W\d_]{2,}", remainder)) <= set(team_words)
