"""The columns of a table of roads, under the names that people and their tools give them."""

from platoonbench.readers.tables.headings import DESTINATION, LABEL, ORIGIN, Layout, Unread, place_named

NODE = "(?:node|city|hub|place|town|vertex|point)"
OF_ROAD = "(?:road|link|edge|segment|arc|route|leg|trip|total|travel|drive|driving|truck|avg|average|mean|estimated)"
FREE = "(?:free|freeflow|ff|vdf|vdffree|base)"
X, Y = "(?:x|xcoord|lon|lng|long|longitude)", "(?:y|ycoord|lat|latitude)"
START, END = "(?:from|origin|source|src|start|o)(?:node)?", "(?:to|destination|dest|target|dst|end|d)(?:node)?"

ROADS = Layout(
    roles={
        "from": [*ORIGIN, *place_named("tail|init|u"), f"{NODE}[1a]{LABEL}|[afi]{NODE}{LABEL}|[ai]"],
        "to": [*DESTINATION, *place_named("head|term|v"), f"{NODE}[2b]{LABEL}|[btj]{NODE}{LABEL}|[bj]"],
        "time": [
            f"(?:{OF_ROAD}|{FREE}|transit|journey|run|running)*(?:time|duration)|(?:vdf)?fftt1?|fft|tt|t0",
            f"(?:{OF_ROAD}|{FREE}|transit)+(?:minutes|mins?|hours|hrs?|seconds|secs?)",
            "(?:行驶|行程|通行)?时间|时长|耗时|fahrzeit|dauer",
        ],
        "length": [
            f"(?:{OF_ROAD}|vdf|shape)*(?:length|leng?|distance|dist|mileage)",
            f"{OF_ROAD}+(?:kms?|miles|meters|metres)",
            "距离|长度|里程|entfernung|distanz|länge|distancia",
        ],
        "speed": [f"(?:{OF_ROAD}|{FREE})*(?:speed|velocity)|ffs|速度|车速|geschwindigkeit"],
        "speed_limit": ["(?:max|maximum|posted)speed|(?:posted)?speedlimit|vmax|限速"],
        "weight": ["weight|cost|impedance"],
        "one_way": ["(?:is)?(?:oneway|directed|unidirectional|directional)(?:road|street|flag)?|单向|单行|einbahn"],
        "two_way": ["(?:is)?(?:twoway|2way|bidirectional|bidir|undirected|bothways|bothdirections|symmetric)|双向"],
        "direction": ["(?:travel|traffic|flow)?(?:direction|dir)|方向|richtung"],
        "dir_flag": ["dirflag"],
        "closed": ["(?:is|road)?(?:closed|blocked|disabled|closure)|(?:no(?:trucks?|hgv)|(?:trucks?|hgv)ban(?:ned)?)"],
        "open": ["(?:is)?(?:open|active|enabled|available|passable)|status|(?:trucks?|hgv)allowed|allowtrucks?"],
        "access": ["access|hgv|motorvehicle"],
        "uses": ["alloweduses?|modes"],
        "from_x": [f"{START}{X}|{X}(?:{START}|1)"],
        "from_y": [f"{START}{Y}|{Y}(?:{START}|1)"],
        "to_x": [f"{END}{X}|{X}(?:{END}|2)"],
        "to_y": [f"{END}{Y}|{Y}(?:{END}|2)"],
    },
    required=("from", "to"),
    several=("time", "length", "speed", "closed", "open", "access"),
    labels=("from", "to", "weight", "dir_flag"),
    sparse=("speed", "speed_limit"),
    unread=(
        Unread(
            "direction[a-z]*|(?:un)?directed|(?:one|two|bi|uni)?dir|ways?|oneway|ow|uni|^bi$|einbahn[a-z]*|sens|sentido|"
            "both|reverse|reversible|back|backwards?|forwards?|return|ab|ba",
            "a direction",
            "Give each direction a row of its own, or a column oneway with yes or no.",
        ),
        Unread("units?|uom", "units", "Put the unit in the heading, as in length_km."),
        Unread(
            "period|hour|day|weekday|date|year|season|scenario|mode",
            "the times or cases in which a row holds",
            "Keep the rows of one.",
            if_varied=True,
        ),
        Unread(
            "[a-z]*time|^t$|eta|dur|duration|transit|delay|penalty|congestion|seconds|minutes|hours|days|factor|"
            "^tmin$|^(?:drive|driving|travel)$|multiplier|[a-z]*zeit|temps|durée|tiempo|时间",
            "a travel time",
            "Give the whole time in one column, minutes.",
        ),
        Unread(
            "[a-z]*speed|spd|vel|tempo|^v$|^limit$|kph|mph|mps|vitesse|velocidad|速",
            "a speed",
            "Name it speed_kph or speed_mph to have it read.",
        ),
        Unread("length|distance|dist|km|miles", "a length", "Name it km or miles to have it read."),
        Unread("closed|banned|prohibited|forbidden", "closures", "Name it closed, with yes or no."),
        Unread(
            "usable|drivable|in service|^(?:is )?valid$|(?:trucks?|hgv) (?:ok|access|permitted)",
            "closures",
            "Name it open, with yes or no.",
            if_varied=True,
        ),
    ),
    # Bookkeeping, rates, and the parameters of traffic assignment.
    harmless="way id|osm(?! (?:one|max))|per(?! (?:trip|leg|link|edge|road|segment))|capacity|vdf|ruc|bays?|straight|"
    "biway|(?:updated|modified|created|built|surveyed|survey)(?!.* (?:mins?|minutes|hours|speed))|raw(?!.* time)",
)
