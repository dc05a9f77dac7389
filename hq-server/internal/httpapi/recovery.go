package httpapi

func (s *Server) routeRecovery() {}
