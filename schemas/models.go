package schemas

func modelGroups() []Group { return nil }
