package schemas

func latentGroups() []Group { return nil }
