"""How a page says things that assert nothing about its sources."""

# The whole title of a section of links, plans or upkeep.
HEADING = (
    r"(?i:see also|related(?: \w+)?|(?:back|cross-)?(?:links|references)|connections|navigation|(?:table of )?contents"
    r"|(?:open|research|unresolved) (?:questions|threads|items)|questions|to[ -]?dos?|next(?: steps?| actions?)"
    r"|action items|follow[ -]?ups?|change ?log|revision history|tags|aliases)"
)
# What opens advice, a plan or a pointer.
OPENING = (
    r"(?:\[[ xX]\]|(?i:todo|tbd|see|refer to|consider|keep|do not|don['’]t|never|always|avoid|prefer|ensure|make sure"
    r"|remember|use|add|run|re-?run|(?:re-?)?check|verify|read|treat|preserve|try|start with|let['’]s|we should"
    r"|you (?:should|can|may)|last updated)\b(?![-:]| (?:of|cases?|is|are|was)\b))"
)
# Words about the page itself, or the writer's own view.
ANYWHERE = (
    r"\b(?i:this (?:page|note|wiki|vault|section|entry|article|summary)|in my (?:view|opinion)"
    r"|i (?:think|believe|suspect)|remains to be seen)\b"
)
