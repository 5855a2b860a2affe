"""A neural policy that attends over the entries on its boards, and scores each legal action."""
