<ParameterList name="idem-cg">
  <Parameter name="Problem" type="string" value="drops"/>
  <Parameter name="Size" type="int" value="48"/>
  <Parameter name="Preconditioner" type="string" value="multigrid"/>
</ParameterList>
