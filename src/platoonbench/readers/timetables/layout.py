"""The columns of a table of trips, under the names that people give them."""

from platoonbench.readers.tables.headings import DESTINATION, LABEL, ORIGIN, SCENARIO, Layout, Unread

PLANNED = "(?:planned|plan|scheduled|sched|expected|estimated|announced|earliest|desired|trip)?"
LEAVE = "(?:departure|departing|departs?|dep|start|leave|leaving|pickup|dispatch|release|ready)"
ARRIVE = "(?:arrival|arrive|arr|delivery|deliver|dropoff|end|finish|eta)"
WHEN = "(?:time|datetime|timestamp|at|ts|dt)?(?:utc|local)?"
DATE = f"(?:date|day|weekday|dayofweek)(?:{LABEL}|index|idx|name|offset)"
MOST = "(?:max|maximum|allowed|allowable|longest)"
WAIT = "(?:wait|waiting|delay|dwell)(?:time)?"

TRIPS = Layout(
    roles={
        "origin": ORIGIN,
        "destination": DESTINATION,
        "departure": [
            "departure",
            f"{PLANNED}{LEAVE}{WHEN}|timeof{LEAVE}|etd|(?:出发|发车)时间|abfahrt(?:szeit)?",
            "time|datetime|timestamp|时间|uhrzeit",
            f"{PLANNED}{LEAVE}?date",
        ],
        "truck": [
            f"(?:truck|vehicle|veh|lorry|tractor|hgv|lkw|fahrzeug)(?:{LABEL}|name|plate|reg)|车辆(?:编号)?|车号",
            f"(?:licen[cs]e|number)?plate{LABEL}|registration{LABEL}|车牌号?|kennzeichen",
            f"(?:trip|agent){LABEL}|id",
        ],
        "day": [
            f"{PLANNED}(?:{LEAVE}|service|travel|ship|shipping|operating|run|sim|calendar)?{DATE}|dateof{LEAVE}",
            "dow|dayof(?:month|year)|(?:出发|发车)?日期|星期|datum|wochentag|jour|fecha|día|dia",
        ],
        "route": ["route|path|itinerary|nodesequence|路线|路径"],
        "scenario": SCENARIO,
        "late": ["late(?:by|start)?|lateness|(?:start|departure|dep)(?:delay|late)"],
        "max_wait": [
            f"{MOST}(?:total)?{WAIT}|{WAIT}(?:max|limit|budget|allowance|allowed)",
            "budget|slack(?:time)?|wbound|最[长大]等待(?:时间)?",
        ],
        "latest_departure": [f"(?:latest|last){LEAVE}{WHEN}|(?:must)?{LEAVE}{WHEN}(?:by|before|latest|deadline)"],
        "deadline": [
            f"(?:deadline|due(?:by)?){WHEN}|(?:latest|last|required){ARRIVE}{WHEN}",
            f"(?:must)?{ARRIVE}{WHEN}(?:by|before|latest|deadline|due)|(?:deadline|due)date|最晚到达(?:时间)?|截止时间",
        ],
    },
    required=("origin", "destination", "departure"),
    several=("day", "max_wait"),
    labels=("origin", "destination", "truck"),
    sparse=("route", "late", "max_wait", "latest_departure", "deadline"),
    unread=(
        Unread(
            "[a-z]*deadline|due|latest|cut ?off|window|tw|later|appointment|until|promised|sla|frist|最晚|截止|"
            "(?:needed|required|complete|done) by|not (?:before|after)",
            "a time that the truck must keep",
            "Give it in one column, deadline or latest_departure.",
        ),
        Unread(
            "arriv[a-z]*|arr|eta|ata|ankunft[a-z]*|到达时间|(?:delivery|dropoff|end|finish)(?: date| day| time| at|$)",
            "an arrival",
            "Travel times come from the roads. If trucks must arrive by then, name it deadline.",
        ),
        Unread(
            "[a-z]*wait[a-z]*|slack|flex[a-z]*|tolerance|buffer|margin|leeway|grace|hold|idle|dwell|layover|"
            "^max$|^limit$|warte[a-z]*|patience|detour|urgent|platoon[a-z]*|non ?stop|puffer[a-z]*|attente|espera|等待|"
            "max(?:hold|late|delay|dwell|idle|slack|stop)[a-z]*|^[tw] ?max$|^max [tw]$|timebudget|hard limit|"
            "^spare$|^allowance$",
            "how a truck may wait",
            "The most minutes that it may wait go in max_wait.",
        ),
        Unread(
            "delay[a-z]*|late|lateness|actual|atd", "a delay", "The minutes by which a truck starts late go in late."
        ),
        Unread("time ?zone|tz|utc|offset", "time zones", "Write times as 2027-03-14T05:30+08:00.", if_varied=True),
        Unread(
            "[a-z]*time(?! ?zone)|duration|seconds|minutes|hours|earliest|am ?pm|rest|break|[a-z]*speed|kph|mph",
            "a time or a speed",
            "A trip has one departure, and its travel time comes from the roads.",
        ),
        Unread("via|stops?|stopovers?|waypoints?|through|途经", "places on the way", "List every hub in route."),
        Unread(
            "frequency|repeats?|recurring|days|headway|round ?trip|return|cancell?ed",
            "how often a trip is made",
            "Give each trip that is made a row of its own.",
        ),
        Unread(
            "^(?:is )?(?:active|enabled|included?|excluded?|skip|ignored?)$",
            "which trips are made",
            "Delete the rows of the others.",
            if_varied=True,
        ),
        Unread("next ?day|overnight", "the day of each trip", "Give it in one column, date or day.", if_varied=True),
    ),
    harmless="created|updated|modified|booked|entered|lat|lon|lng|latitude|longitude",
)
# These matter only in some files.
CALENDAR = Unread(
    "(?!up|vali|candi)[a-z]*date|(?!holi)[a-z]*day|week[a-z]*|wk|month|(?<!model )year|period|night|"
    "mon|tue|wed|thu|fri|^d$|dt|dy|doy|dom|julian|dayof[a-z]+|datestamp|y+mmdd|ddmmy+|mmddy*|"
    "[a-z]*datum|(?:liefer|fahr|werk|verkehrs)tag|jour|semaine|fecha|giorno|dag|日|天|周|月|年",
    "the day of each trip",
    "Give it in one column, date or day.",
)
COUNT = "(?:n|num|number|no|count)?(?:of)?(?:trucks|vehicles|trips)|(?:truck|vehicle|trip)?count|flow|车辆数"
