"""Whether amem learns from work. It lies below `learning`, because briefs and review go by it too."""
